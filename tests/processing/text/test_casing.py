import pytest
from transformers import AutoTokenizer

from propaganda_detection.processing.text.encoding import TextEncoder


@pytest.fixture(scope="module")
def roberta():
    return AutoTokenizer.from_pretrained("FacebookAI/roberta-base")


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        ("GREEDY LANDLORDS BLEED LONDON DRY", "Greedy landlords bleed London dry"),
        ("“DON’T TRUST THE FBI,” I SAID", '"Don\'t trust the FBI," I said'),
        ("THE U.S. HAS A PLAN. It is HUGE.", "The U.S. has a plan. It is HUGE."),
        ("Greedy Landlords Bleed London Dry", "Greedy Landlords Bleed London Dry"),
        ("WAKE UP!", "WAKE UP!"),
        ("THE İİİİ IS HERE", "The İİİİ is here"),  # Its small letter is two characters.
    ],
)
def test_a_sentence_in_capitals_is_read_in_its_usual_case(roberta, text, read_as):
    encoded = TextEncoder(roberta, sentence_case=True).encode(text)
    assert roberta.decode(encoded.token_ids).strip() == read_as
    assert encoded.starts.tolist() == TextEncoder(roberta).encode(text).starts.tolist()


def test_a_model_without_the_setting_reads_capitals_as_they_stand(roberta):
    encoded = TextEncoder(roberta).encode("GREEDY LANDLORDS BLEED LONDON DRY")
    assert roberta.decode(encoded.token_ids) == " GREEDY LANDLORDS BLEED LONDON DRY"
