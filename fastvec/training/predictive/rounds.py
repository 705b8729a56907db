"""An epoch on several ranks, as rounds after each of which the ranks merge some rows."""

from itertools import pairwise

from fastvec.training.distributed.cluster import Cluster
from fastvec.training.distributed.merging import Merger
from fastvec.training.driver import Plan
from fastvec.training.predictive import tuning
from fastvec.training.predictive.chunks import Schedule
from fastvec.training.predictive.workload import Workload


def in_rounds(plan: Plan, schedule: Schedule, workload: Workload, cluster: Cluster, threads: int) -> Plan:
    """Cut the plan of a rank with some `threads` into as many stages as every other rank has."""
    own_rounds = tuning.rounds_per_epoch(len(schedule) // threads)
    rounds = min(cluster.all_gather(own_rounds))
    borders = [len(schedule) * number // rounds for number in range(rounds + 1)]
    merger = Merger(
        cluster,
        workload.traffic(),
        rounds=rounds,
        threads=threads,
        thread_tokens=plan.size // threads,
        alpha=schedule.alpha_at(0.5),
    )
    stages = [range(start, stop) for start, stop in pairwise(borders)]
    return plan._replace(stages=stages, exchange=merger.exchange, meanwhile=merger.send)
