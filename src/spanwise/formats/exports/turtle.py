"""RDF in Turtle. A relation is a plain triple, and an rdf:Statement with its score and evidence.

It is written by hand so that it streams: rdflib holds the whole graph in memory before it writes.
"""

import re
from collections.abc import Iterable
from typing import TextIO
from urllib.parse import quote

from spanwise.document import Document
from spanwise.formats.exports.rows import EdgeRow, graph_rows
from spanwise.graph import Graph

_PREFIXES = """\
@prefix sw: <urn:spanwise:> .
@prefix entity: <urn:spanwise:entity:> .
@prefix statement: <urn:spanwise:statement:> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def write_turtle(results: Iterable[Document | Graph], stream: TextIO) -> None:
    stream.write(_PREFIXES)
    described: set[str] = set()
    for nodes, edges in graph_rows(results):
        for node in nodes:
            facts = {"a": [_own("type", node.label)], "rdfs:label": _texts([node.name])}
            facts |= {"skos:altLabel": _texts(node.aliases), "sw:document": _texts(node.documents)}
            stream.write(_block(f"entity:{node.key}", facts))
        for edge in edges:
            predicate = _predicate(edge)
            details = {_own("detail", name): name for name, _ in edge.details}
            for term, label in ({predicate: edge.label} | details).items():
                if term not in described:
                    described.add(term)
                    stream.write(_block(term, {"rdfs:label": _texts([label])}))
            head, tail = f"entity:{edge.head.key}", f"entity:{edge.tail.key}"
            facts = {
                "a": ["rdf:Statement"],
                "rdf:subject": [head],
                "rdf:predicate": [predicate],
                "rdf:object": [tail],
                "sw:score": [] if edge.score is None else [f"{edge.score:.4f}"],
                "sw:count": [str(len(edge.documents))],
                "sw:document": _texts(edge.documents),
                "sw:evidence": _texts(edge.evidence),
                "sw:page": edge.pages,
            }
            for name, node in edge.details:
                facts.setdefault(_own("detail", name), []).append(f"entity:{node.key}")
            stream.write(_block(head, {predicate: [tail]}) + _block(f"statement:{edge.key}", facts))


def _predicate(edge: EdgeRow) -> str:
    is_wikidata = re.fullmatch("P[0-9]+", edge.property)
    return f"wdt:{edge.property}" if is_wikidata else _own("relation", edge.label)


def _own(kind: str, name: str) -> str:
    return f"<urn:spanwise:{kind}:{quote(name, safe='')}>"


def _texts(values: list[str]) -> list[str]:
    return ['"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"' for value in values if value]


def _block(subject: str, facts: dict[str, list[str]]) -> str:
    lines = [
        f"{verb} {', '.join(dict.fromkeys(objects))}" for verb, objects in facts.items() if objects
    ]
    return f"\n{subject} " + " ;\n    ".join(lines) + " .\n" if lines else ""
