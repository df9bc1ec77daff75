from xml.etree import ElementTree

from cohortlens import parse_karyotype


def shown(text):
    return ElementTree.fromstring(parse_karyotype(text)._repr_html_())


def test_each_loss_gain_and_breakpoint_is_marked():
    page = shown("47,XX,del(5)(q13q33),+8[9]/46,XX[3]")
    assert [title.text for title in page.iter("title")] == [
        "lost 5q13–q33",
        "gained 8",
        "breakpoint 5q13",
        "breakpoint 5q33",
    ]
    assert "A deletion from 5q13 to 5q33" in "".join(page.itertext())


def test_problems_are_marked_in_the_string():
    assert [mark.text for mark in shown("46,XX,del(7)(q23)").iter("mark")] == ["del(7)(q23)"]


def test_mends_lesions_and_risk_groups_are_shown():
    words = "".join(shown("45,XX,t(9:22)(q34;q11),-7,inv(9)(p11q13)[20").itertext())
    assert "in full" not in words
    assert "it was read as t(9;22)(q34;q11)" in words and "it was read as [20]" in words
    assert "t(9;22), −7, inv(9) (normal variant)" in words
    assert "2 abnormalities · monosomal · modal number 45" in words
    assert "ELN 2022: adverse" in words and "IPSS-R: poor" in words


def test_markup_in_a_karyotype_stays_text():
    markup = '<img src="x"/>&amp;'
    for text in (markup, f"46,XX,{markup}", f"46,XX,del(5)(q{markup})", f"46,XX.ish {markup}"):
        page = shown(text)
        assert page.find(".//img") is None
        assert markup in "".join(page.itertext())
