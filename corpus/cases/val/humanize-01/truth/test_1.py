from humanize import naturalsize


def test_a_small_size_is_a_whole_number_of_bytes():
    assert naturalsize(1.123456789) == "1 Bytes"
