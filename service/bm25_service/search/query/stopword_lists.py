"""Short lists of function words: articles, pronouns, conjunctions, auxiliaries and plain prepositions.

A word that often decides a query is left out, even where grammar calls it a function word. That covers
negations, words of direction and time (`up`, `out`, `before`), and words that are also nouns (French `été`
and `son`, Spanish `estado`).
"""

from typing import NamedTuple


class StopwordList(NamedTuple):
    words: str
    # What is left of a word at an apostrophe, such as the `t` of `don't`. It is a stop word only there.
    elided: str = ""


LISTS = {
    "danish": StopwordList("""
        den det de en et denne dette disse nogle noget nogen sådan
        jeg mig min mit mine du dig din dit dine han ham hans hun hende hendes vi os vores jer jeres dem deres
        sig sin sit sine man hvad hvem hvilken hvilket hvilke hvor hvordan hvorfor hvornår
        og eller men at som der da når hvis fordi end så også jo her
        i på til af for med om fra ved hos
        er var være været har havde have haft bliver blev blive blevet kan kunne skal skulle vil ville
    """),
    "dutch": StopwordList(
        """
        de het een deze die dit dat
        ik me mij mijn je jij jou jouw u uw hij hem zij ze haar we wij ons onze jullie hun hen zich men
        wat wie welk welke waar hoe waarom wanneer
        en of maar want dus als omdat dan toen ook er hier daar zo toch al
        in op te van met aan bij naar om door tot
        ben bent is zijn was waren geweest heb hebt heeft hebben had hadden word wordt worden werd werden
        kan kunt kunnen kon zal zullen zou zouden moet moeten
        """,
        elided="s t n",
    ),
    "english": StopwordList(
        """
        a an the this that these those some any such each both other all few more most own same
        i me my myself we our ours ourselves you your yours yourself yourselves he him his himself
        she her hers herself it its itself they them their theirs themselves
        what which who whom when where why how
        and or but nor if because as while than then so there here too very just now once again further
        of in on at to for from by with about into through during between against until
        am is are was were be been being have has had having do does did doing can will should
        """,
        elided="""
        s t d m ll re ve aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren won wouldn
        """,
    ),
    "french": StopwordList(
        """
        le la les un une des du de au aux ce cet cette ces ceci cela ça
        je me moi tu te toi il elle on nous vous ils elles se soi lui eux leur leurs y en
        mon ma mes ta tes sa ses notre nos votre vos
        qui que quoi dont où quel quelle quels quelles comment pourquoi quand
        et ou mais donc si comme ne à dans par pour sur avec chez
        suis es est sommes êtes sont était étaient sera seront soit ai a avons avez ont avait avaient avoir
        """,
        elided="c d j l m n s t qu jusqu lorsqu puisqu",
    ),
    "german": StopwordList(
        """
        der die das des dem den ein eine einer eines einem einen dieser diese dieses diesem diesen
        ich mich mir du dich dir er ihn ihm sie es wir uns ihr euch ihnen sich man
        mein meine meiner meinem meinen dein deine sein seine seiner seinem seinen ihre ihrer ihrem ihren
        unser unsere was wer wen wem wessen welcher welche welches welchem welchen wo wie warum wann
        und oder aber denn dass ob wenn weil als auch so dann da doch
        in im ins an am zu zum zur von vom mit bei beim für durch um
        bin bist ist sind seid war waren gewesen habe hast hat haben hatte hatten
        werde wird werden wurde wurden worden kann können soll sollen muss müssen
        """,
        elided="s",
    ),
    "italian": StopwordList(
        """
        il lo la i gli le un uno una questo questa questi queste quello quella quelli quelle
        io mi me tu ti te lui lei noi ci voi vi loro si ne mio mia miei mie tuo tua suo sua suoi sue
        nostro nostra vostro vostra che chi cui quale quali come dove quando perché
        e ed o ma se anche di a ad da in con su per tra fra
        del dello della dei degli delle al allo alla ai agli alle dal dallo dalla dai dagli dalle
        nel nello nella nei negli nelle sul sullo sulla sui sugli sulle
        sono è siamo siete erano essere ho hai ha abbiamo avete hanno aveva avere
        """,
        elided="c d l m s t all dall dell nell sull quest quell",
    ),
    "norwegian": StopwordList("""
        den det de en ei et denne dette disse noen noe slik
        jeg meg min mitt mine du deg din ditt dine han ham hans hun henne hennes vi oss våre dere dem deres
        seg sin sitt sine man hva hvem hvilken hvilket hvilke hvor hvordan hvorfor når
        og eller men at som der da hvis fordi enn så også jo her å
        i på til av for med om fra ved hos
        er var være vært har hadde ha hatt blir ble bli blitt kan kunne skal skulle vil ville
        eg ho ein eit dei kva korleis frå
    """),
    "portuguese": StopwordList(
        """
        o a os as um uma uns umas este esta estes estas esse essa esses essas aquele aquela isto isso
        eu me mim tu te ele ela nós eles elas você vocês se lhe lhes
        meu minha meus minhas teu tua seu sua seus suas nosso nossa
        que quem qual quais como onde quando porque e ou mas também
        de do da dos das em no na nos nas num numa ao à aos às por pelo pela pelos pelas para com
        sou é somos são foi foram ser está estão estava estar tenho tem têm tinha ter há
        """,
        elided="d",
    ),
    "russian": StopwordList("""
        я меня мне ты тебя тебе он его ему она её ее ей оно мы нас нам вы вас вам они их им себя
        него неё нее ней них мой моя мои твой наш ваш свой своя свои
        это этот эта эти этого этой этом тот та те того такой
        что кто какой какая какое какие который которая которое которые где как когда почему зачем
        и а но или если чтобы то так также тоже же ли бы вот там тут здесь уже ещё еще
        в во на с со к ко у о об по для при от из
        быть был была было были будет будут
    """),
    "spanish": StopwordList("""
        el la lo los las un una unos unas esta estos estas ese esa esos esas esto eso aquel aquella
        yo me mí tú te ti él ella ello nosotros nos ellos ellas usted ustedes se le les
        mi mis tu tus su sus nuestro nuestra
        que qué quien quién cual cuál cuales cuáles como cómo donde dónde cuando cuándo porque
        y e o u pero si también a al de del en con por para
        soy eres es somos son fue fueron ser estoy está están estaba estar he has ha hemos han había hay haber
    """),
    "swedish": StopwordList("""
        den det de en ett denna detta dessa någon något några sådan
        jag mig min mitt mina du dig din ditt dina han honom hans hon henne hennes vi oss vårt våra ni er
        dem deras sig sin sitt sina man vad vem vilken vilket vilka var hur varför när
        och eller men att som där då om eftersom än så också ju här
        i på till av för med från vid hos åt
        är vara varit har hade ha haft blir blev bli blivit kan kunde ska skall skulle vill
    """),
    "turkish": StopwordList(
        """
        bir bu şu o bunu bunun buna bunlar onu onun ona onlar ben benim bana sen senin biz bizim siz sizin
        ne nedir neyi kim kimdir hangi nerede nereye nasıl niçin niye
        ve veya ya yahut ile ama fakat ancak çünkü eğer ise ki da de dahi hem yani
        için gibi diye kadar göre mi mı mu mü idi olan olarak her bazı şey
        """,
        elided="a e ı i u ü ye yı yi yu yü ın in un ün nın nin nun nün ta te dan den tan ten",
    ),
}

# English words that can decide a query when a user types them, but are too vague for feedback to add.
VAGUE_ENGLISH = "up down off out over under before after above below no not only ain mightn needn shan ma o y"
