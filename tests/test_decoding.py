from decoding_zero import Candidate, best_first, keep_compatible

CITY, HOTEL = Candidate(0, 9, "city", 0.8), Candidate(0, 15, "hotel", 0.9)
INN, CROSSING = Candidate(0, 15, "inn", 0.7), Candidate(10, 20, "street", 0.6)
RANKED = best_first([CITY, CROSSING, INN, HOTEL])


def test_flat_decoding_keeps_the_best_of_overlapping_spans():
    assert keep_compatible(RANKED) == [HOTEL]


def test_nested_spans_may_not_cross():
    assert keep_compatible(RANKED, flat=False) == [HOTEL, CITY]


def test_one_span_may_have_several_labels():
    assert keep_compatible(RANKED, multi_label=True) == [HOTEL, INN]


def test_an_entity_of_no_label_gives_way():
    other = Candidate(0, 15, "other", 0.99, is_other=True)
    assert keep_compatible(best_first([other, CITY])) == [CITY]
