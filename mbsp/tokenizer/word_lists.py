"""The English words that the tokenizer's rules know, in lower case and without a final dot."""

_LISTS = {
    # Abbreviations that stand before a name, and so end no sentence.
    "titles": """
        mr mrs ms mx messrs mme mlle dr drs prof profs rev revd hon fr gov sen sens rep reps pres gen col
        lt lieut capt cpt cmdr sgt cpl pvt maj adm brig supt insp det atty amb msgr mt
    """,
    # Abbreviations that are not also words. They may end a sentence.
    "short_forms": """
        etc al vs v cf viz eg ie ibid approx ca esp incl excl misc resp inc corp co cos ltd bros pty mfg intl
        dept univ assn assoc govt natl inst jr sr esq st ste ave blvd rd hwy ft sq jan feb apr aug sep
        sept oct nov dec tue tues thu thur thurs fri calif fla conn ariz colo mich minn okla tenn wis wyo
        eds pp vol vols eq eqs eqn suppl spp subsp tbsp tsp attn appt
    """,
    # Often written without a dot, so that it is theirs only if lower case follows.
    "units": "oz lb lbs gal qt pt doz hr hrs min mins sec secs yr yrs mo mos wk wks mi yd yds est avg",
    # Abbreviations only before a number.
    "before_numbers": """
        no nos nr fig figs tab ref refs art sec sect ch chap para p c b d op ed ex ext tel ph apt rm est max
        min avg mar jun jul mon wed sat sun pt ver rs
    """,
    # Capitalised, these open a sentence far more often than they continue a name.
    "starters": """
        the a an this that these those there here it its he she they we you i his her their our your my
        but and or so yet however then now also still thus therefore meanwhile moreover furthermore instead
        if when while where what who why how which whether although though because since after before as
        once until unless in on at for from with without by to of about during despite according among
        some many most all both each every no not none nothing nobody everyone everything someone
        several such other another any one is are was were do does did has have had can could would should
        please thanks thank let yes well maybe perhaps sometimes today tomorrow yesterday later finally
        unfortunately anyway otherwise just even only
    """,
    # Words that leave a phrase open, so that a line or an abbreviation ending in one goes on.
    "unfinished": """
        the a an of in on at for from with by to and or but nor as than into that his their our your my its
        is are was were if when because called named titled vs v cf viz e.g i.e eg ie approx ca incl excl esp
    """,
    # Abbreviations that end a sentence before any capitalised word but one from the calendar.
    "phrase_enders": "etc a.m p.m",
    "calendar": """
        monday tuesday wednesday thursday friday saturday sunday mon wed sat sun january february march
        april may june july august september october november december jan feb mar apr jun jul aug sep
        sept oct nov dec eastern central mountain pacific
    """,
    "speech_verbs": """
        said says asked asks replied answered cried shouted yelled whispered exclaimed demanded called
        added wondered muttered screamed inquired snapped repeated laughed
    """,
    "sign_offs": "regards wishes sincerely faithfully cheers thanks best truly",
    "greetings": "dear hi hello hey",
    # After an apostrophe: split from the word before, or a word with its first letters left out.
    "clitics": "s m d re ve ll",
    "elided": "em til tis twas n",
    # Two words written as one, by the length of the second.
    "fused_one": "im hes shes thats whats theres",
    "fused_two": """
        gonna wanna gotta gimme lemme dont doesnt didnt isnt arent wasnt werent cant couldnt wouldnt
        shouldnt havent hasnt hadnt aint youre theyre ive weve youve theyve
    """,
    "fused_three": "cannot",
}

WORD_LISTS = {name: words.split() for name, words in _LISTS.items()}
