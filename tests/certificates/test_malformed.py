"""A file that is not a certificate of this version gets status 2 and a line that says why."""

import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp import checker
from tests.certificates.examples import FIXTURES

GOOD = (FIXTURES / "v1" / "pac_rank_tie.json").read_text()


def stored(name):
    return json.loads((FIXTURES / "v1" / f"{name}.json").read_text())


def refusal(text):
    with pytest.raises(checker.Rejected) as caught:
        checker.check(text.encode() if isinstance(text, str) else text)
    assert caught.value.status == 2
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 250
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"n": "4"', '"n": "4", "n": "4"', "'n' occurs twice"),
        ('"n": "4"', '"n": "4", "\\u006e": "5"', "'n' occurs twice"),
        ('"n": "4"', '"n": "4", "note\\n\\u001b": "x"', "unknown field"),
        ('"version": 1', '"version": 1, "signed": "yes"', "unknown field 'signed'"),
        ('"version": 1', '"version": 2, "new": 0', "only version 1"),
        ('"version": 1', '"version": true', "only version 1"),
        ('"version": 1', '"version": 1.0', "only version 1"),
        ("certcp-certificate", "other", "format must be"),
        ('"kind": "rank"', '"kind": "later"', "no claim of the kind 'later'"),
        ('"kind": "rank"', '"kind": []', "no claim of the kind"),
        ('"n": "4",', "", "lacks the field 'n'"),
        ('"delta": "0.4096",', "", "assumption must be 'exchangeable'"),
        ("i.i.d.", "exchangeable", "assumption must be 'i.i.d.'"),
        ("<=", "<", "accept_rule must be"),
        *[
            ('"n": "4"', f'"n": {n}', "n must be a string like")
            for n in ("4", "NaN", "null", '"-4"', '"04"', '"4.0"', '"4\\n"', '"\\u0664"', '"1_0"')
        ],
        *[('"0.2"', f'"{x}"', "alpha must be a string") for x in ("nan", "1/0", "20%", " 0.2", "")],
        *[('"0.2"', f'"{x}"', "alpha must lie") for x in ("0", "1", "3/2", "1e5000")],
        ('"0.2"', '"1e-999999999999"', "exponent past the limit"),
        ('"n": "4"', '"n": "1000000000000001"', "limit of 10^15"),
        pytest.param('"n": "4"', f'"n": "{"9" * 10**6}"', "4,000 characters", id="long string"),
        pytest.param('"n": "4"', f'"n": {"9" * 10**6}', "not JSON", id="long number"),
    ],
)
def test_a_bad_field(old, new, words):
    assert old in GOOD
    assert words in refusal(GOOD.replace(old, new))


def test_every_truncation():
    for length in range(len(GOOD) - 1):
        assert "cut short" in refusal(GOOD[:length])


def test_bad_shapes_and_sizes(tmp_path):
    assert "must be an object" in refusal("[]")
    assert "not JSON" in refusal(b"\xff\xfe\x00")
    assert "nested too deeply" in refusal("[" * 10**6)
    assert "values" in refusal("[" + "0," * checker.MAX_VALUES + "0]")
    with (tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(2 * checker.MAX_BYTES)
    with pytest.raises(certcp.CertificateError, match="bytes"):
        certcp.verify(tmp_path / "huge.json")


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("pac_table", {"breakpoints": ["46", "29"]}, "rise strictly"),
        ("pac_table", {"breakpoints": ["10"]}, "rise strictly"),
        ("pac_table", {"breakpoints": ["1001"]}, "rise strictly"),
        ("pac_table", {"to": "9", "breakpoints": []}, "rise strictly"),
        ("pac_table", {"n": ["10"]}, "column 1 has the unknown field 'n'"),
        ("listed_table", {"rank": ["11"]}, "differ in length"),
        ("listed_table", {"n": [], "rank": []}, "one or more"),
        ("size_table", {"order": ["0"], "n": ["0"]}, "1 or more"),
    ],
)
def test_a_bad_column(name, fields, words):
    certificate = stored(name)
    certificate["claim"]["columns"][0] |= fields
    assert words in refusal(json.dumps(certificate))


def test_claims_that_would_take_too_long():
    plan, table = stored("plan_one_sided"), stored("listed_table")
    plan["claim"]["below"] = "1e-9"
    assert "width" in refusal(json.dumps(plan))
    sizes = range(10**14, 10**15, 10**11)
    table["claim"]["columns"][0] |= {
        "delta": "0.5",
        "n": [str(n) for n in sizes],
        "rank": [str(n * 9 // 10) for n in sizes],
    }
    assert "steps" in refusal(json.dumps(table))


@settings(max_examples=200)
@given(
    st.sampled_from(["pac_rank", "pac_size", "plan_one_sided", "binomial_tail", "size_table"]),
    st.sampled_from([None, 1, 0.5, [], [[]], ["1"], {}, "0", "1", "1e-5000", "9" * 4000]),
    st.data(),
)
def test_no_field_can_crash_the_checker(name, value, data):
    certificate = stored(name)
    fields = certificate["claim"].get("columns", [certificate["claim"]])[0]
    fields[data.draw(st.sampled_from(sorted(fields)))] = value
    try:
        claim = certcp.verify(certificate)
    except certcp.CertificateError:
        return
    # Only a bound can be changed and stay true.
    assert claim["kind"] == "binomial_tail" or certificate == stored(name)


def test_what_is_not_json_or_not_there(tmp_path):
    loop = {}
    loop["claim"] = loop
    for certificate in (loop, {"claim": Fraction(1)}, None, tmp_path / "absent", tmp_path):
        with pytest.raises(certcp.CertificateError, match="not checked"):
            certcp.verify(certificate)


def test_layout_and_line_endings_do_not_matter():
    saved = b"\xef\xbb\xbf" + json.dumps(json.loads(GOOD), indent=8, sort_keys=True).encode()
    assert certcp.verify(saved.replace(b"\n", b"\r\n"))["rank"] == "4"
