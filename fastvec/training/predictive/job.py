"""The job of every model in which input rows predict words."""

import numpy as np

from fastvec.core.arrays import Ids
from fastvec.corpus import Corpus
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import Plan, Tally
from fastvec.training.predictive.chunks import Schedule
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rounds import in_rounds
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Hyperparameters
from fastvec.training.predictive.teams import Lockstep, Racing
from fastvec.training.predictive.workload import Workload

# From this many changed words on, listing them saves nothing over taking all.
MANY_WORDS = 1 << 14


class PredictiveJob:
    """Plans the epochs of one run.

    Parameters
    ----------
    hyperparameters
        What the run computes.
    workers
        The number of threads that the chunks are sized for. A resumed run gives that of its first part.
    cluster
        The ranks that train together.
    sampling
        Kept by the caller from run to run.
    """

    unit = "words"

    def __init__(
        self, hyperparameters: Hyperparameters, workers: int, cluster: Cluster, sampling: SamplingCache
    ) -> None:
        self._hyperparameters = hyperparameters
        self._threads = workers
        self._cluster = cluster
        self._sampling = sampling
        self._team: Racing | Lockstep | None = None
        self._words_met: list[Ids] = []

    def changed_words(self) -> Ids | slice:
        """An index that takes in every word that this run has trained.

        That is all of them if no epoch ran here, and where other ranks have trained other words.
        """
        count = sum(map(len, self._words_met))
        if self._cluster.size == 1 and 0 < count < MANY_WORDS:
            return np.concatenate(self._words_met)
        return slice(None)

    def rows_of_words(self) -> Ids:
        """For each word of the corpus that was last planned, its row or -1."""
        assert self._team is not None
        return self._team.workload.rows

    def plan(self, epoch: int, corpus: Corpus, parameters: Parameters) -> Plan:
        """The work of one epoch, counted from 0. Each epoch may bring another corpus and other arrays."""
        team = self._team_for(corpus, parameters)
        workload = team.workload
        together = workload.threads if workload.in_lockstep else 1
        schedule = Schedule(workload.excerpts, self._hyperparameters, epoch, together)

        def run(worker: int, turn: int) -> Tally:
            return team.learn(worker, schedule.chunks(turn))

        plan = Plan(size=corpus.token_count, stages=[range(len(schedule))], run=run, threads=workload.threads)
        if workload.in_lockstep or workload.threads == 1:
            plan = plan._replace(overlap=1)
        if self._cluster.size > 1:
            plan = in_rounds(plan, schedule, workload, self._cluster, self._threads)
        return plan

    def _team_for(self, corpus: Corpus, parameters: Parameters) -> Racing | Lockstep:
        if self._team is None or not self._team.workload.is_for(corpus, parameters):
            workload = Workload(
                corpus, parameters, self._hyperparameters, self._threads, self._sampling, self._cluster.size
            )
            self._team = Lockstep(workload) if workload.in_lockstep else Racing(workload)
            self._words_met.append(workload.words[:MANY_WORDS].copy())
        return self._team
