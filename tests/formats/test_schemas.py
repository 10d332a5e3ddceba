"""Schemas as files, dicts and `--relation` values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import UsageError
from spanwise.formats.schemas import bundled_schemas, load_schema, wanted_relations

WHOLE = """format = 1

[entities]
drug = "a medicine"
"Side effect" = ""

[relations]
sued = "{organisation|person} sued {organization}."
causes = ["{drug} causes {side_effect}", "{drug} led to {illness}"]
allied = { says = "{location} is an ally of {location}", symmetric = true }

[relations.acquired]
says = "{organization} bought {organization}"
details = { price = "for {money}" }

[fields]
party = { ask = "Who signed?", type = "organization|person", many = true }
"""


def test_a_file_gives_every_part_of_a_schema(tmp_path):
    (path := tmp_path / "mine.toml").write_text(WHOLE)
    schema = load_schema(path)
    sued, causes, allied, acquired = schema.relations
    assert sued.wordings[0].slots == (("organization", "person"), ("organization",))
    assert sued.wordings[0].filled("A", "B") == "A sued B"
    assert (len(causes.wordings), causes.symmetric, allied.symmetric) == (2, False, True)
    assert acquired.details[0].wordings[0].filled("$5") == "for $5"
    assert (schema.fields[0].types, schema.fields[0].many) == (("organization", "person"), True)
    assert schema.types == {"drug": "a medicine"} | dict.fromkeys(
        ["illness", "location", "money", "organization", "person", "side effect"], ""
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(tmp_path, encoding):
    (tmp_path / "clean.toml").write_text(WHOLE)
    (tmp_path / "saved.toml").write_bytes(WHOLE.replace("\n", "\r\n").encode(encoding))
    assert load_schema(tmp_path / "saved.toml") == load_schema(str(tmp_path / "clean.toml"))


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"relation": {}}, r"`relation` is unknown \(did you mean `relations`"),
        ({"format": 2}, "reads format 1"),
        ({"relations": ["{a} b {c}"]}, "`relations` must be a table"),
        ({"relations": {"r": "{person} left"}}, "`relations.r` needs two slots.* has 1. Example"),
        ({"relations": {"r": "{a} gave {b} {c}"}}, "has 3"),
        ({"relations": {"r": "{a} sued {b"}}, "brace without its partner"),
        ({"relations": {"r": "{a} sued {}"}}, "names no type"),
        ({"relations": {"r": "{a} {b}"}}, "no words"),
        ({"relations": {"r": []}}, "must be a wording"),
        ({"relations": {"r": "{a} met {b}" + " x" * 100}}, "longer than 200"),
        ({"relations": {"r": {"say": "{a} met {b}"}}}, "`relations.r.say` is unknown"),
        ({"relations": {"r": {"symmetric": True}}}, "has no `says`"),
        ({"relations": {"r": {"says": "{a} met {b}", "symmetric": "yes"}}}, "true or false"),
        ({"relations": {"r": {"says": "{a} met {b}", "details": {"d": "x"}}}}, "needs one slot"),
        ({"entities": {"drug": 3}}, "`entities.drug` must be a description"),
        ({"entities": {"Drug": "", "drug": ""}}, "two spellings"),
        ({"fields": {"date": {"type": "date"}}}, "`fields.date` has no question"),
        ({"relations": {str(n): "{a} met {b}" for n in range(201)}}, "201 relations"),
        ({"entities": {f"t{n}": "" for n in range(201)}}, "201 types"),
        ({"fields": {str(n): "Why?" for n in range(101)}}, "101 fields"),
    ],
)
def test_a_wrong_schema_is_refused_with_its_key_and_cause(fields, complaint):
    with pytest.raises(UsageError, match=complaint):
        load_schema(fields)


def test_a_wrong_schema_is_refused_before_any_model_loads(cli, tmp_path):
    (path := tmp_path / "bad.toml").write_text("[relations]\nsued = {person} sued {person}\n")
    run = cli("extract", "-", "--schema", path, "--model", tmp_path / "absent")
    assert (run.status, run.out) == (2, "")
    assert "bad.toml: not valid TOML" in " ".join(run.err.split())
    assert "business, contracts, people" in " ".join(
        cli("extract", "-", "--schema", "busines").err.split()
    )


words = st.text(st.characters(exclude_characters="{}", exclude_categories=["Cs"]), max_size=20)


@given(words, words, st.text(max_size=20), st.text(max_size=20))
def test_a_wording_and_its_names_are_only_ever_text(before, between, head, tail):
    schema = load_schema({"relations": {"r": f"{before}{{0.__class__}}{between}x{{b!r}}"}})
    [wording] = schema.relations[0].wordings
    assert wording.slots == (("0. class",), ("b!r",))
    assert wording.filled(head, tail) == wording.texts[0] + head + wording.texts[1] + tail
    assert wording.texts[1].split() == f"{between}x".split()


def test_relation_values_add_wordings_or_pick_relations():
    assert wanted_relations(None, None) == (None, None)
    assert wanted_relations(None, "employer") == (None, ["employer"])
    schema, own = wanted_relations(None, ["P19", "met={a} met {b}", "met={a} saw {b} = x"])
    assert (own, len(schema.relations[0].wordings)) == (["P19"], 2)
    schema, own = wanted_relations("business", ["sued", "met={a} met {b}"])
    assert (own, [relation.name for relation in schema.relations]) == ([], ["sued", "met"])
    with pytest.raises(UsageError, match="no relation 'employer'"):
        wanted_relations("business", ["employer"])
    with pytest.raises(UsageError, match="needs a name"):
        wanted_relations(None, ["{a} met {b}"])
    with pytest.raises(UsageError, match="nothing to extract"):
        wanted_relations({"fields": {"why": "Why?"}}, None)


@pytest.mark.parametrize("name", ["business", "contracts", "people"])
def test_a_bundled_schema_is_printed_as_a_file_to_edit(cli, tmp_path, name):
    (tmp_path / "copy.toml").write_text(cli("schema", name).out)
    assert load_schema(tmp_path / "copy.toml") == load_schema(name)
    assert cli("schema").out.split() == bundled_schemas()
    assert cli("schema", "../models").status == 2
