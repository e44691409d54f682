from hypothesis import given
from hypothesis import strategies as st

from evalsheet.wording import figure, log_safe


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_rounding_never_fakes_a_zero_or_a_one(value):
    text = figure(value)
    assert text[0] in "<>" or 0 < float(text) < 1
    assert abs(float(text.lstrip("<>")) - value) <= 0.00050001


@given(st.text(st.sampled_from([*":#[ \n\r\x1bax"])))
def test_no_text_is_a_runner_command(text):
    lines = log_safe(text).splitlines()
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in lines)
