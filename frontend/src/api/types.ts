/** The API's answers, as far as the pages read them. /openapi.json is the reference. */

export type Position = [lon: number, lat: number];
export type Box = [west: number, south: number, east: number, north: number];

export interface Explained {
  note?: string | null;
}

export interface About extends Explained {
  build: number | null;
  built_at: string | null;
  bbox: Box | null;
  simulated: boolean;
  min_visitors: number;
  tile_url: string;
  tile_attribution: string;
}

export interface Place<Extra = unknown> {
  id: number;
  geometry: { coordinates: Position };
  properties: Extra & {
    name: string | null;
    category: string | null;
    level: number;
    parent: number | null;
    role: "sight" | "hub" | "lodging";
    visitors: number | null;
    typical_stay_minutes: number | null;
    radius_m: number;
    distance_m?: number;
    evidence?: "observed" | "inferred";
    reason?: string;
  };
}

export interface Places extends Explained {
  features: Place[];
}

export interface PopularHours {
  parts: Record<string, number>;
  hours: number[] | null;
}

export type PlaceDetail = Place<{
  popular_hours: PopularHours | null;
  opening_hours: string | null;
}>;

export interface Experts extends Explained {
  experts: { name: string; experience: number }[];
  region: Place | null;
}

export interface Sequence {
  locations: Place[];
  travellers: number;
}

export interface Sequences extends Explained {
  sequences: Sequence[];
}

export interface Leg {
  minutes: number;
  distance_m: number;
  mode: "walk" | "bike" | "drive";
  source: "observed" | "routed" | "estimated";
  geometry: { coordinates: Position[] };
}

export interface Stop {
  location: Place;
  arrive_minute: number;
  wait_minutes: number;
  stay_minutes: number;
  arrive_at: string | null;
}

export interface Itinerary {
  depart_at: string | null;
  arrive_at: string | null;
  stops: Stop[];
  legs: Leg[];
  total_minutes: number;
  travel_minutes: number;
}

export interface Plan extends Explained {
  start: Position;
  destination: Position;
  duration_minutes: number;
  itineraries: Itinerary[];
}

export type Role = "admin" | "app" | "user" | "tracker";

export interface Holder {
  role: Role;
  user: string | null;
}

export interface Key {
  id: number;
  role: Role;
  hint: string;
  created_at: string;
}

export interface Job {
  id: number;
  kind: string;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  stage: string | null;
  progress: number;
  result: Record<string, unknown> | null;
  error: string | null;
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
}

export interface Zone {
  lon: number;
  lat: number;
  radius_m: number;
}

export interface Profile {
  public_name: string | null;
  interests: string[];
  private_zones: Zone[];
}
