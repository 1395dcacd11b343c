"""YAML from users. A few lines of aliases can stand for billions of values, so it is measured before it is built."""

from collections import Counter
from typing import Any

import yaml

from tonebook.errors import InputError, listing

MOST_VALUES, MOST_DEPTH = 500_000, 20


class TextLoader(yaml.CSafeLoader):
    """Values stay text until a parameter's type is known: tone 01 is no number, and speaker `no` is not false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if repeated := sorted(key for key, count in keys.items() if count > 1):
            raise InputError(f"{listing(repeated)} is given twice, from line {node.start_mark.line + 1}. Keep one.")
        return super().construct_mapping(node, deep)


def documents(text: str | bytes, loader: Any = TextLoader) -> list[Any]:
    total = 0
    sizes: dict[str, tuple[int, int]] = {}  # Of each anchor: its values, and its depth.
    opened: list[list[Any]] = []  # Each open collection's anchor, the total before it, and the deepest level inside.
    for event in yaml.parse(text, loader):
        depth = len(opened)
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, total, depth := depth + 1])
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, depth = opened.pop()
            sizes[anchor] = (total - before, depth - len(opened))
        elif isinstance(event, yaml.AliasEvent):
            is_circular = any(event.anchor == each[0] for each in opened)
            values, levels = (MOST_VALUES, 0) if is_circular else sizes.get(event.anchor or "", (1, 0))
            total, depth = total + values, depth + levels
        else:
            total += 1
        if opened:
            opened[-1][2] = max(opened[-1][2], depth)
        if depth > MOST_DEPTH:
            raise InputError(f"Its lists and mappings are nested over {MOST_DEPTH} deep. Check its brackets.")
        if total > MOST_VALUES:
            raise InputError(f"With its aliases written out, it has over {MOST_VALUES:,} values. Make it smaller.")
    return list(yaml.load_all(text, loader))
