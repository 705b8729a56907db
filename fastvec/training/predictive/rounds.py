"""An epoch on several ranks, as rounds after each of which the ranks merge some rows."""

from itertools import pairwise

import numpy as np

from fastvec.corpus.documents import Documents
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.distributed.merging import AXIS_ROWS, Merger, Traffic
from fastvec.training.driver import Plan
from fastvec.training.predictive import tuning
from fastvec.training.predictive.chunks import Schedule
from fastvec.training.predictive.workload import Workload


def _all_traffic(workload: Workload) -> list[Traffic]:
    """The workload's traffic, and for doc2vec that of the tags and the padding."""
    traffic = list(workload.traffic())
    documents, parameters = workload.corpus, workload.parameters
    if parameters.tags is None or not isinstance(documents, Documents):
        return traffic
    vectors = parameters.tags.vectors
    words, *outputs = traffic
    if not words.touches.any():
        # Plain DBOW: the outputs meet only tags. Those are in no order of use, so take some from all over.
        some_tags = vectors[:: max(len(vectors) // AXIS_ROWS, 1)]
        outputs = [output._replace(facing=some_tags) for output in outputs]

    touches = workload.tokens_of_tags()
    traffic = [words, *outputs, Traffic(vectors, touches, words.facing)]
    if parameters.padding is not None:
        traffic.append(Traffic(parameters.padding, np.array([float(documents.token_count)]), words.facing))
    return traffic


def in_rounds(plan: Plan, schedule: Schedule, workload: Workload, cluster: Cluster, threads: int) -> Plan:
    """Cut the plan of a rank with some `threads` into as many stages as every other rank has."""
    turns_per_thread = len(schedule) if workload.in_lockstep else len(schedule) // threads
    own_rounds = tuning.rounds_per_epoch(turns_per_thread)
    rounds = min(cluster.all_gather(own_rounds))
    borders = [len(schedule) * number // rounds for number in range(rounds + 1)]
    merger = Merger(
        cluster,
        _all_traffic(workload),
        rounds=rounds,
        threads=threads,
        thread_tokens=plan.size // threads,
        alpha=schedule.alpha_at(0.5),
    )
    stages = [range(start, stop) for start, stop in pairwise(borders)]
    return plan._replace(stages=stages, exchange=merger.exchange, meanwhile=merger.send)
