"""The most experienced people of a view's region."""

from fastapi import Request, Response
from pydantic import Field

from app.api.parameters import Bbox, Limit, catalogue_of
from app.api.responses import Explained, Location, json_response
from app.api.routing import QueryModel, make_router
from app.geo import Box
from app.published.experts import Expert, Experts
from app.published.views import ROOT, views_of, why_nothing

router = make_router("locations")

_ONE_PLACE = "Experts are named for areas with several places, and there is only one here."


class ExpertsQuery(QueryModel):
    bbox: Bbox = None
    limit: Limit = 10


class RegionExperts(Explained):
    experts: list[Expert]
    region: Location | None = Field(description="Where they are scored. Null: the whole world.")


@router.get("/experts", response_model=RegionExperts, openapi_extra=ExpertsQuery.described())
async def top_experts(request: Request) -> Response:
    """People with the highest hub scores in the lowest area that holds the view's places.

    The list has at most ten, and `experience` gives only the rank: 1, 0.9, 0.8 and so on.
    Unless they chose a public name, they appear under a pseudonym that differs from area to area.
    """
    catalogue, asked = catalogue_of(request), ExpertsQuery.of(request)
    view, experts = views_of(catalogue).view(asked.bbox or Box()), catalogue.derived(Experts)
    region = experts.region_for(view)
    found = experts.top(region, asked.limit) if len(view.rows) else []
    return json_response(
        {
            "experts": found,
            "region": None if region == ROOT else catalogue.feature(region),
            "note": None if found else why_nothing(catalogue, view, _ONE_PLACE),
        }
    )
