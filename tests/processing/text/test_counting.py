import pytest

from propaganda_detection.processing.text.counting import count_words


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (" \n", 0),
        ("They lie - it’s a well-known fact.", 7),
        ("Они лгут, वे झूठे हैं। إنهم يكذبون", 7),
        ("他们是骗子。“真的！”", 7),
        ("NATO的3.5亿人 - they lie", 8),
        ("彼は嘘をつく。", 6),
        ("น้ำท่วม", 5),
    ],
)
def test_a_text_without_spaces_is_not_one_word(text, count):
    assert count_words(text) == count
