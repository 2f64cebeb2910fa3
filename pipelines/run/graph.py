"""Makes a job's graph say what really flows between its composite steps."""

from typing import Any


def declare_edges(graph: Any) -> None:
    """Gives each composite the inputs and outputs that the steps inside it have.

    Beam declares only what `expand` takes and returns. Ours also take side inputs, and the batches
    behind the elements of the transform before.
    """
    transforms = graph.components.transforms

    def leaves(name: str) -> set[str]:
        parts = transforms[name].subtransforms
        return {leaf for part in parts for leaf in leaves(part)} if parts else {name}

    def taken_by(names: set[str]) -> set[str]:
        return {edge for name in names for edge in transforms[name].inputs.values()}

    every_leaf = {leaf for root in graph.root_transform_ids for leaf in leaves(root)}
    for name, composite in transforms.items():
        if composite.subtransforms:
            inside = leaves(name)
            made = {edge for leaf in inside for edge in transforms[leaf].outputs.values()}
            given = {*composite.outputs.values(), *taken_by(every_leaf - inside)}
            _set_edges(composite.inputs, taken_by(inside) - made)
            _set_edges(composite.outputs, made & given)


def _set_edges(tagged: Any, edges: set[str]) -> None:
    for tag in [tag for tag, edge in tagged.items() if edge not in edges]:
        del tagged[tag]
    tagged.update({edge: edge for edge in sorted(edges - set(tagged.values()))})
