import pytest

from propaganda_detection.processing.text.language import is_plainly_not_english


@pytest.mark.parametrize(
    "text",
    [
        "Der Minister ist ein Lügner und das Volk glaubt ihm nicht.",
        "El ministro es un mentiroso y la gente no le cree.",
        "Le ministre est un menteur et les gens ne le croient pas.",
        "Министр лжёт, и никто ему не верит.",
        "部长在说谎，没有人相信他。",
        "الوزير يكذب ولا أحد يصدقه",
        "Die Regierung lügt. Das Volk leidet.",
        "Diese Politiker sind Verräter. Sie zerstören unser Land.",
        "Die Regierung hat versagt. Wir brauchen Neuwahlen.",
        "Der Stadtrat beschloss am Dienstag eine Maut. Viele Bürger halten das für Abzocke.",
        "SIE LÜGEN UNS AN!",
        "Regierung plant neue Steuern für Rentner",
        "Bundestag beschließt Heizungsgesetz",
        "¡Son unos traidores!",
        "Ils nous mentent.",
        "Questi politici sono traditori.",
        "Eles estão mentindo.",
        "Deze regering is een ramp.",
        "Rząd kłamie.",
        "Bu hükümet yalan söylüyor.",
        "Chính phủ nói dối.",
        "Mereka adalah pengkhianat.",
        "他说谎",
        "वह झूठा है",
    ],
)
def test_another_language_is_noticed(text):
    assert is_plainly_not_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12:30 💩",
        "Crooked mayor slams radical plan",
        "The mayor flew from Los Angeles to Las Vegas and El Paso with his staff.",
        "They shouted «лжец» at the minister, who was not amused.",
        "Ursula von der Leyen meets Charles de Gaulle's heir",
        "Die-hard man lost hat in war, plus son",
        "UN and MIT slam El Niño plan",
        "Beyoncé visits São Paulo café",
        "It was déjà vu for the naïve attaché.",
        "Macron, Scholz, Meloni, Sánchez, Orbán, Tusk: sellouts! #EU #Ukraine",
        "Stop Erdoğan now "
        + " ".join(f"#Türkiye{n} @{n}İstanbul" for n in "abcdefghijklmnopqrstu"),
        "See news.es/para/que or @una #que",
        "𝐓𝐡𝐞𝐲 𝐥𝐢𝐞",
    ],
)
def test_english_and_doubtful_text_pass(text):
    assert not is_plainly_not_english(text)
