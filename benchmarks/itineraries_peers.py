"""Other solvers of the orienteering problem, for problems without opening hours."""

import time

import numpy as np
import pyvrp
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from app.arrays import Floats
from app.planning.search import DESTINATION, START, Problem


def by_pyvrp(problem: Problem, prize: Floats, cpu_seconds: float) -> float:
    """The sum of prizes that PyVRP reaches in the time, or 0 if it finds nothing that fits."""
    minutes = problem.minutes.astype(np.int64)
    points = (1e5 * prize / prize.max()).round().astype(int)
    clients = [
        pyvrp.Client(node, service_duration=60 * int(stay), prize=int(points[node]), required=False)
        for node, stay in enumerate(problem.stay)
        if node > DESTINATION
    ]
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0) for _ in prize],
        clients,
        [pyvrp.Depot(START), pyvrp.Depot(DESTINATION)],
        [pyvrp.VehicleType(start_depot=0, end_depot=1, shift_duration=60 * problem.budget)],
        [minutes],
        [60 * minutes],
    )
    deadline = time.process_time() + cpu_seconds
    best = pyvrp.solve(data, lambda _cost: time.process_time() > deadline, collect_stats=False).best
    stops = [step.idx + 2 for route in best.routes() for step in route if step.is_client()]
    return float(prize[stops].sum()) if best.is_feasible() else 0.0


def exactly(problem: Problem, prize: Floats, known: float, seconds: float) -> float | None:
    """The largest sum of prizes, by HiGHS with subtours cut as they appear; None if time is up.

    `known` is a sum that can be had, which rules out the nodes of any worse trip.
    """
    minutes, stay, budget = problem.minutes, problem.stay, problem.budget
    hopeful = _best_with_each(problem, prize) >= known * (1 - 1e-9)
    through = (minutes[START] + stay)[:, None] + minutes + stay + minutes[:, DESTINATION]
    usable = (through <= budget) & hopeful & hopeful[:, None] & ~np.eye(len(stay), dtype=bool)
    usable[DESTINATION] = usable[:, START] = False
    tail, head = np.nonzero(usable)
    arcs, ones = np.arange(len(tail)), np.ones(len(tail))
    leaving = sparse.csr_array((ones, (tail, arcs)), (len(stay), len(arcs)))
    entering = sparse.csr_array((ones, (head, arcs)), (len(stay), len(arcs)))
    surplus = np.zeros(len(stay))
    surplus[[START, DESTINATION]] = 1, -1
    rules = [
        optimize.LinearConstraint(leaving - entering, surplus, surplus),
        optimize.LinearConstraint(entering, ub=1),
        optimize.LinearConstraint(minutes[tail, head] + stay[head], ub=budget),
    ]
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        result = optimize.milp(
            -1e3 * prize[head] / prize.max(),
            constraints=rules,
            integrality=ones,
            bounds=optimize.Bounds(0, 1),
            options={"time_limit": left},
        )
        if not result.success:
            break
        taken = result.x > 0.5
        earned = float(prize[head[taken]].sum())
        links = sparse.csr_array((ones[taken], (tail[taken], head[taken])), minutes.shape)
        _, part = connected_components(links, directed=False)
        loops = set(part[tail[taken]]) - {part[START]}
        if not loops or earned <= known * (1 + 1e-9):
            return earned
        for loop in loops:
            inside = (part[tail] == loop) & (part[head] == loop)
            members = np.flatnonzero(part == loop)
            # Arcs inside the loop number at most its visited nodes, less any one of them.
            visited = (part[head] == loop).astype(int)
            cuts = [inside - visited + (head == member) for member in members]
            rules.append(optimize.LinearConstraint(sparse.csr_array(np.array(cuts)), ub=0))
    return None


def _best_with_each(problem: Problem, prize: Floats) -> Floats:
    """A bound on the prizes of any trip by each node: fill the rest of its time as a knapsack."""
    stay, minutes = problem.stay, problem.minutes
    by_yield = 2 + np.argsort(-prize[2:] / stay[2:])
    free = problem.budget - minutes[START] - stay - minutes[:, DESTINATION]
    filled = np.interp(free, [0, *stay[by_yield].cumsum()], [0, *prize[by_yield].cumsum()])
    return np.asarray(prize + filled)
