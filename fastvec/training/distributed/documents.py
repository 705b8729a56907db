"""A rank's share of some tagged documents.

Every rank reads them all, since it holds a vector for every tag anyway. Their numbers and the order of
their tags are then those of one process.
"""

from fastvec.corpus import Corpus
from fastvec.corpus.documents import Documents
from fastvec.corpus.sources import Selected
from fastvec.io.paths import FilePath
from fastvec.training.distributed.cluster import Cluster


def check_same_documents(documents: Documents, cluster: Cluster) -> None:
    """Raise ValueError unless all ranks have read the same documents."""
    if cluster.size == 1:
        return
    fingerprints = cluster.all_gather(documents.fingerprint())
    for rank, fingerprint in enumerate(fingerprints):
        if fingerprint != fingerprints[0]:
            raise ValueError(
                f"rank {rank} has other documents than rank 0. Give every rank all of them, in the same "
                "order: if they are shuffled, use one seed."
            )


def own_documents(
    documents: Documents, cluster: Cluster, workers: int, temp_dir: FilePath | None
) -> Documents:
    """Copy this rank's equal part of the tokens. Both parts of a document that is cut keep its tags."""
    if cluster.size == 1:
        return documents
    if documents.token_count < cluster.size:
        raise RuntimeError(f"the corpus is too small for {cluster.size} ranks: some would have no token")
    start = documents.token_count * cluster.rank // cluster.size
    stop = documents.token_count * (cluster.rank + 1) // cluster.size
    share = Documents(Selected(documents, start, stop), workers=workers, temp_dir=temp_dir)
    first = int(documents.offsets.searchsorted(start, "right")) - 1
    tags = (documents.tags[number] for number in range(first, first + len(share)))
    share.tags = Corpus(tags, workers=workers, temp_dir=temp_dir)
    return share
