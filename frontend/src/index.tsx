import "leaflet/dist/leaflet.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/panel.css";
import "./styles/records.css";
import "./styles/card.css";
import "./styles/plan.css";
import "./styles/map.css";
import { render } from "preact";
import { App } from "./shell/App";

render(<App />, document.body);
