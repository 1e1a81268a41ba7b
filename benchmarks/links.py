"""Filtered MRR and training time on a published split, beside PyKEEN's ComplEx on the same cores.

python benchmarks/links.py DATA/codex-s --effort quick normal --pykeen 90

The folder holds train.nt.gz, valid.nt.gz and test.nt.gz. PyKEEN is no dependency of the project: install it to compare.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.evaluation.ranking import rank_links
from kgcomplete.learning.learn import learn
from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import ANY, Terms, distinct
from kgcomplete.reading import read

Split = dict[str, list[Triple]]

# From small searches on validation triples. The best N3 weight was 0.02 on CoDEx-S, and 0.05 on FB15k-237.
PYKEEN = {"dimensions": 256, "rate": 0.1, "batch": 256}


def read_split(folder: Path) -> Split:
    documents = {part: read(folder / f"{part}.nt.gz")[0] for part in ("train", "valid", "test")}
    return {
        part: [(document.terms[s], document.terms[p], document.terms[o]) for s, p, o, _ in document.quads.tolist()]
        for part, document in documents.items()
    }


def ours(split: Split, part: str, options: Options) -> tuple[float, float]:
    """The MRR, and the seconds to deduce, train, calibrate and guess the whole graph's links with their reasons."""
    start = time.perf_counter()
    terms = Terms.of(term for triple in split["train"] for term in triple)
    graph = deduce(terms, distinct(terms.encode(split["train"])), Settings())
    predictor = Predictor.from_arrays(learn("links", graph, options).model)
    seconds = time.perf_counter() - start
    asked, true = (terms.encode(triples) for triples in (split[part], split["valid"] + split["test"]))
    asked, true = (triples[(triples != ANY).all(axis=1)] for triples in (asked, true))
    return rank_links(predictor, graph, asked, true)[0].mrr * len(asked) / len(split[part]), seconds


def pykeen(split: Split, part: str, allowed: float, n3: float, device: str) -> tuple[float, float]:
    """The MRR of the epoch that is best on the validation triples, and the seconds of training up to it."""
    import torch
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.losses import CrossEntropyLoss
    from pykeen.models import ComplEx
    from pykeen.training import LCWATrainingLoop
    from pykeen.triples import TriplesFactory

    class PerTriple(CrossEntropyLoss):
        """PyKEEN gives each question equal weight. Weighing each triple equally, as the MRR does, ranks better."""

        def process_lcwa_scores(self, predictions: torch.Tensor, labels: torch.Tensor, **_: object) -> torch.Tensor:
            return -(labels * predictions.log_softmax(-1)).sum() / labels.sum()

    train = TriplesFactory.from_labeled_triples(np.array(split["train"]), create_inverse_triples=True)
    ids = {name: train.map_triples(np.array(triples)) for name, triples in split.items()}
    model = ComplEx(
        triples_factory=train,
        embedding_dim=int(PYKEEN["dimensions"]),
        entity_initializer=partial(torch.nn.init.normal_, std=0.01),
        relation_initializer=partial(torch.nn.init.normal_, std=0.01),
        regularizer="powersum",
        regularizer_kwargs={"p": 3, "weight": n3, "normalize": False},
        loss=PerTriple(),
        random_seed=0,
    ).to(device)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=train,
        optimizer=torch.optim.Adagrad(model.parameters(), PYKEEN["rate"]),
        automatic_memory_optimization=False,
    )

    def mrr(name: str) -> float:
        found = RankBasedEvaluator().evaluate(
            model, ids[name], batch_size=256, additional_filter_triples=list(ids.values()), use_tqdm=False
        )
        return float(found.get_metric("both.realistic.mrr")) * len(ids[name]) / len(split[name])

    epochs, seconds, best = 0, 0.0, (0.0, 0.0, model.state_dict())
    while seconds < allowed:
        start, epochs = time.perf_counter(), epochs + 1 + epochs // 4
        loop.train(train, epochs, batch_size=int(PYKEEN["batch"]), continue_training=seconds > 0, use_tqdm=False)
        seconds += time.perf_counter() - start
        print(f"  PyKEEN, {epochs} epochs, {seconds:.0f} s: {(valid := mrr('valid')):.3f} on valid", flush=True)
        if valid > best[0]:
            best = valid, seconds, {name: value.clone() for name, value in model.state_dict().items()}
    model.load_state_dict(best[2])
    return best[0] if part == "valid" else mrr(part), best[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("valid", "test"), default="valid")
    parser.add_argument("--effort", nargs="*", choices=("quick", "normal", "thorough"), default=["normal"])
    parser.add_argument("--pykeen", type=float, default=0, help="seconds for which to train PyKEEN")
    parser.add_argument("--n3", type=float, default=0.02, help="the weight of PyKEEN's penalty")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    split, peer = read_split(arguments.folder), 0.0
    if arguments.pykeen:
        mrr, peer = pykeen(split, arguments.part, arguments.pykeen, arguments.n3, arguments.device)
        print(f"PyKEEN ComplEx: MRR {mrr:.3f} in {peer:.0f} s", flush=True)
    for effort in arguments.effort:
        mrr, seconds = ours(split, arguments.part, Options(effort=effort, device=arguments.device))
        ratio = f", {seconds / peer:.2f} of PyKEEN's time" if peer else ""
        print(f"kgcomplete --effort {effort}: MRR {mrr:.3f} in {seconds:.0f} s{ratio}", flush=True)


if __name__ == "__main__":
    main()
