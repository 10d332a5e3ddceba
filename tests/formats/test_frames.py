from dataclasses import replace

import pandas
import pytest

from spanwise import Classification, Document, UsageError, merge

from detailed import deal, deals


def test_a_documents_relations_entities_and_mentions():
    document = replace(deal("=1+1"), pages=(0, 45))
    relations = document.to_pandas()
    assert list(relations[["head", "relation", "tail"]].itertuples(False)) == document.triples()
    assert (relations.detail_price[0], relations.page.tolist()) == ("=1+1", [1, 2])
    assert relations.evidence[1] == "Its drug Zorvan causes nausea."
    tails = relations.merge(document.to_pandas("entities"), left_on="tail_id", right_on="entity")
    assert tails.label.tolist() == ["ORG", "side effect"]
    mentions = document.to_pandas("mentions")
    quoted = [document.text[start:end] for start, end in mentions[["start", "end"]].to_numpy()]
    assert quoted == mentions.text.tolist() == [entity.name for entity in document.entities]
    with pytest.raises(UsageError, match="relations, entities, mentions"):
        document.to_pandas("edges")


def test_an_empty_result_joins_the_others_without_changing_their_types():
    joined = pandas.concat([Document("").to_pandas(), deal().to_pandas()])
    assert (len(joined), joined.score.dtype, joined.head_id.dtype) == (2, "float64", "int64")


def test_a_merged_graph_and_a_class():
    graph = merge(deals())
    first = graph.to_pandas().iloc[0]
    assert (first["count"], first.documents) == (3, ["a", "b", "c"])
    assert first.detail_price == "$5 million | $6 million"
    assert graph.to_pandas("entities").name.tolist() == [node.name for node in graph.entities]
    scores = Classification("a", "x", {"x": 0.75, "y": 0.25}, None).to_pandas()
    assert scores.to_numpy().tolist() == [["a", "x", 0.75], ["a", "y", 0.25]]
