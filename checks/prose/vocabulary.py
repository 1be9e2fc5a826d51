"""The words by which writers say what they will do with a file. All patterns are for lower-case text.

`§` stands for a path and `¤` for any other piece of code.
"""

import re
from enum import StrEnum

from .patterns import lazy_pattern


def _any(words: str) -> str:
    """Return a pattern for any of the words, which white space separates. In a word, `_` stands for a space."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


_CHANGE = _any(
    """touch(?:ed|ing)? modif(?:y|ied|ying|ications?) chang(?:e|es|ed|ing) edit(?:s|ed|ing)? updat(?:e|es|ed|ing)
    alter(?:ed|ing)? rewrit(?:e|ten|ing) patch(?:ed|ing)? refactor(?:ed|ing)? delet(?:e|ed|ing) remov(?:e|ed|ing)
    add(?:ed|ing)? creat(?:e|ed|ing) renam(?:e|ed|ing) mov(?:e|ed|ing) affect(?:ed|ing)? regenerated? extend(?:ed)?"""
)
_EDIT = _any(
    """add adjust adapt amend append bump change clean convert correct create declare define delete deprecate document
    drop edit expose extend extract fix generate implement insert introduce make merge migrate modify move patch port
    put refactor regenerate register remove rename replace rework revise rewrite set simplify split strip swap switch
    teach thread touch tweak update upgrade wire wrap write new
    disable enable harden hoist increase inline lower mention pin plumb raise reduce reorder restore revert tighten
    adding creating deleting editing extending fixing modifying removing replacing updating changing
    adds creates modifies updates modified created deleted updated changed added removed edits changes rm mv"""
)
_RUN = _any(r"re-?run(?:ning)? run(?:s|ning)? execut(?:e|ing) invok(?:e|es|ing) test_with")
_PROGRAM = _any(
    r"""bash sh zsh python[\d.]* pytest node npx npm yarn pnpm deno bun jest vitest mocha ruby rspec bundle perl php
    phpunit go cargo zig mix dotnet mvn gradle java swift shellcheck ruff mypy eslint tsc grep rg cat diff head tail wc
    ls source uv tox docker curl"""
)
_LOOK = _any(
    """see read look consult refer review inspect study examine compare check verify confirm follow mirror mimic reuse
    references? reference_only background cf understand skim"""
)
_NOT = r"(?:\b(?:not|never|no|nor|without|avoid|cannot)|n't)"
_HEDGE = r"(?:(?:need|be|to|any|code|going|further|other|directly|require|make|have|plan) ){0,4}"
_LEAD_IN = _any(
    r"""then also first next finally now just please and but so only optionally we i i'll we'll i'm we're will shall
    should must to going need let's step_\w+ todo manually simply"""
)
_JOINT = r"(?:[\s,/+&(\[\]]|§|\b(?:and|or|nor|the|a|an|both|its|our|files?|existing|scripts?|tests?|module|suite)\b)*+"

FILLER = lazy_pattern(rf"(?:[^\w§¤]|\d+[a-z]?\b|{_LEAD_IN}\b(?!'))*+")
SENTENCE_END = lazy_pattern(r"(?<!e\.g)(?<!i\.e)(?<!\bcf)(?<!\bсм)(?<!\bvgl)[.!?](?=\s)|[;。；|]")
CLAUSE_START = lazy_pattern(
    rf"(?:[,:—–]|\b(?:and|then|but)\b)\s+(?=(?:{_LEAD_IN} ){{0,3}}"
    rf"(?:{_EDIT}(?<!s)(?<!ed)(?<!new)|{_RUN}|{_LOOK}|do not|don't|leave|keep)\b)|，"
    # Any other verb shows by the object after it.
    rf"|\b(?:after|before|once|when) (?:you|we|i) (?={_EDIT} )"
    r"|(?:,|\band|\bthen) (?=(?!in |to |of |on |at |by |as |not |for |and |from |with |like |into |using |then )"
    r"[a-z]++(?<!s)(?<!ing)(?<!ed) (?:the|an?|it|them) )"
)

# How a clause opens.
OPENS_EDIT = lazy_pattern(rf"(?!make sure){_EDIT}\b")
# These verbs also name what the new code will do: "Mirror a.swift in b.kt", "Run the hooks in parallel in a.rb".
OPENS_AS_BEHAVIOUR = lazy_pattern(
    r"(?:(?:reuse|mirror|mimic|follow)\b[^§]*+§|read\b(?=.*\bfrom\b)|follow (?=\w+s in)"
    r"|compare\b(?!.*(?:with|against|§))"
    r"|check for (?!other|any|remaining|existing|similar|us(?:ag)?es|references|callers)|look up"
    r"|run\b(?!.*(?:test|spec|suite|case|script|bench|check|command|example|step|migration|quer|§|¤)))"
    r".*\b(?:in|into|to) (?:the )?$"
)
_ORDER = rf"(?!make sure|set\b){_EDIT}\b(?<!s)(?<!ed)(?<!ing)"
OPENS_ORDER = lazy_pattern(_ORDER)
OPENS_RUN = lazy_pattern(rf"{_RUN}\b")
OPENS_CITE = lazy_pattern(
    rf"(?:{_LOOK}|grep|search|take a look|have a look|make sure"
    r"|(?:for )?(?:context|details|examples?|reference)|related)\b"
)
OPENS_RULED_OUT = lazy_pattern(
    rf"(?:(?:do|does|should|must|there is|there's|there are) ?)?(?:wo|do)?{_NOT} "
    rf"{_HEDGE}{_CHANGE}\b"
    r"|(?:do not|don't|never) (?:commit|mess|bother|worry|go near|(?:write|put) anything)\b"
    r"|out[ -]of[ -]scope|not in scope|non-goals?|unchanged|untouched|read[ -]only|nothing (?:to do|changes)|skip:"
    rf"|(?:nothing in|neither|none of){_JOINT}$"
)
# "A follow-up will update a.py" and "t12 changed a.py" tell of other work.
OPENS_OTHER_WORK = lazy_pattern(
    r"(?:(?:an? |the )?(?:follow-?up|later|future|separate|another|sibling|previous|earlier|last|prior)"
    r"(?: (?:task|commit|pr|change|ticket))?|t\d[\d_]*+|(?:task|issue|pr) #?\d+) "
    r"(?:will|can|already|has|[a-z]+ed)\b"
)
OPENS_NO_LONGER = lazy_pattern(r"no longer [a-z]++(?<!s)(?<!ed) ")
OPENS_STATEMENT = lazy_pattern(
    _any(
        """the this that these those it its they there a an all both each every any some if when since because while
        as today currently existing note after before once no in on at for from with by"""
    )
    + r"\b"
)

# What stands straight before the path, or before the list that it is in.
BEFORE_RULED_OUT = lazy_pattern(
    rf"(?:{_NOT} {_HEDGE}{_CHANGE}"
    r"(?: (?:is|are|needed|required|necessary|anything|any|of|these|following|the)){0,3}(?: (?:to|in|of|for|on))?:?"
    r"|(?:rather than|instead of)(?: \w+ing)?(?: (?:in|to))?|(?:,|\bbut|\band) not(?: (?:in|to))?"
    rf"|\b(?:except|excluding|apart from|other than|stay out of|away from|hands off)|out of scope:?){_JOINT}$"
)
BEFORE_RUN = lazy_pattern(
    rf"(?:\b{_RUN}|\b(?:validate|verify|check|test)(?: it| this)? (?:with|against|via)"
    rf"|\b{_PROGRAM}(?: -[\w-]++){{1,3}}|\b(?:pytest|bash|rspec)):?{_JOINT}$"
)
BEFORE_CITE = lazy_pattern(
    r"\b(?:"
    + _any(
        r"""see(?:_also)? cf\.? e\.g\.,? per like unlike as(?:_(?:in|with|does|for))? (?:similar(?:ly)?|analogous)_to
        (?:based|model+ed|depends?|rel(?:y|ies))_(?:on|after) depends_on_the_(?:[\w¤-]+_){1,2}in
        according_to mirror(?:s|ing)? mimic(?:s|king)?
        follow(?:s|ing)? match(?:es|ing) way (?:consistent|compared?|line)_with inspired_by refer_to look(?:ed)?_at
        (?:defined|described|documented|explained|shown|specified|declared|used|done|found|seen|provided)_(?:in|by|at)
        (?:covered|called|imported|tested|exercised)_(?:by|from|in) like_the_one_in lines_of references?:? consult
        (?:patterns?|precedent|conventions?|approach|style|idiom|examples?)(?:_(?:in|from|of|at)|:)
        (?:copied|lifted|taken|borrowed|adapted|derived|inherited)_from ref:
        (?:re)?using_(?:the_)?(?:[\w¤-]+_){1,2}(?:in|from) checked reviewed inspected audited (?:went|read)_through
        (?:re)?using reuses? paralleling already_\w+_in reads? (?:links?|references?|pointer)_to
        (?:details|information|info|background|context|rationale)_(?:are_|is_)?(?:in|at)"""
    )
    + rf"){_JOINT}$"
)
# Of two files in a sentence, the one that the other is made to use, or is put beside.
BEFORE_USED = lazy_pattern(
    r"\b(?:to (?:use|call|import|match|load|read|include|wrap|source)|(?:that|which) (?:uses|calls|imports|loads|reads)"
    r"|covering|exercising|alongside|next to|beside|around|(?:imports?|us(?:ag)?es?) of"
    r"|^(?:replace|remove|drop|delete|swap) (?:\w+ ){0,3}(?:calls?|references?) to"
    rf"|^point § at|^in §, (?:import|use|call|load)|^(?:re)?(?:generate|build) § from|(?:reported|listed) in){_JOINT}$"
)
# In "Document a.sh in README.md" and "Add tests for a.py in b.py" the first file is the subject, the second the place.
BEFORE_SUBJECT = lazy_pattern(
    r"(?:^(?:document|mention|describe|mock|stub|call|use|test|cover|link|list|include)"
    r"|\b(?:tests?|specs?|cases?|docs?|documentation|entry|section) (?:for|of|on|about)"
    rf"|^implement [^§]*\bfrom|^implement the (?:interface|trait|protocol) in){_JOINT}$"
)
# "Implement it as b.py" names the file to write, where "the same way as b.py" cites one.
BEFORE_MADE_AS = lazy_pattern(
    rf"(?:implement|write|save|create|add|extract)\b(?!.*\b(?:same|such|just|well)\b).* as {_JOINT}$"
)
AFTER_PLACE = lazy_pattern(r"(?:[\s,]|§|\band\b)*+(?:in|to|from|as) (?:the |a )?(?:new )?(?:file )?§")
CALLS_FROM = lazy_pattern(r"(?:call|invoke) § from $")
# "The parser is in a.py" describes; "the bug is in a.py" points at the work.
BEFORE_DESCRIBED = lazy_pattern(
    rf"\b(?:(?:lives|is|are|sits|happens) in|(?:is|are) (?:\w+ly )?\w+(?:ed|lt|en) by){_JOINT}$"
)
WORK = lazy_pattern(r"\b(?:bugs?|fix|changes?|edits?|problem|issue|work|error|cause|typo|crash|leak|new|everything)\b")
BEFORE_CONJUNCTION = lazy_pattern(rf"\b(?:so|so that|because|when|if|since|while|whereas|until|unless){_JOINT}$")
BEFORE_EDIT = lazy_pattern(rf"\b{_EDIT}(?: files?)?:?{_JOINT}$")
BEFORE_LABEL = lazy_pattern(rf"^(?:files?|paths?|targets?|location|where)(?:\(s\))?(?: \w+){{0,2}} ?:{_JOINT}$")
BEFORE_PLACE = lazy_pattern(rf"\b(?:in|into|to|inside|through|throughout|within|at){_JOINT}$")
BEFORE_ONLY_IN = lazy_pattern(rf"(?:in )?{_JOINT}$")
# "Emit an event from a.sol" puts code there; "the limit comes from a.py" does not.
ORDER_FROM = lazy_pattern(rf"[a-z-]++(?<!s) [^,§]*\bfrom{_JOINT}$")
BEFORE_SOURCE = lazy_pattern(rf"\b(?:from|via|by|with|against){_JOINT}$")
# "Import it from a.py" leaves a.py alone; "remove it from a.py" does not.
BORROWS = lazy_pattern(
    rf"(?:\b(?:copy|port|import|reuse|uses?|using|borrow|take|calls?(?! it| them)|load|read)\b"
    rf"[^§]{{0,60}}\b(?:from|via)"
    rf"|^(?:copy|port|import)){_JOINT}$"
)
# In "Update the examples in a.md" the noun is what gets edited, and cites nothing.
EDITS_A_NOUN = lazy_pattern(r"(?:(?!as |like |using |following )[\w¤-]++ ){1,4}(?<!ed )(?<!shown )(?:in|of|at|from) $")
ONLY_PATHS = lazy_pattern(rf"{_JOINT}$")
NEGATION = lazy_pattern(
    rf"{_NOT}\b|\b(?:не|nicht|keine?n?|niet|geen|nie|não|non|pas|inte|ikke|sin|sem)\b|不|ない|ません|않"
)
# Too loose to settle a role, but a sentence that holds one of these and no order is seldom about an edit.
MENTIONING_WORD = lazy_pattern(
    r"\b"
    + _any(
        r"""borrow\w* guide examples? model patterns? precedent references? context background similar\w* inspir\w+
        see look\w* how learn inherit\w* comes?_from provides? exposes? relevant useful helpful skip ignored?
        leav\w+ stays? remains? away frozen alone later elsewhere considered tempting could pass(?:es|ing)?(?!_\w)
        br(?:eaks|oke) fail(?:s|ing|ed) reproduced? cover(?:s|ed) catch(?:es)? green calling"""
    )
    + r"\b"
)
HYPOTHETICAL = lazy_pattern(r"(?:we |i |one )?(?:could|considered|thought about|tried|alternatively)\b")
ENGLISH = lazy_pattern(r"\b(?:the|is|are|of|and|with|from|it|that|this|for|be|by|on)\b")
DIRECT_OBJECT = lazy_pattern(
    rf"[a-z-]++(?: (?:up|out|off|down))?(?: ¤)?{_JOINT}$"
    rf"|.*(?:[→:—–]|[-=]>|\bfor|\bof|\b(?:an?|the|new)(?: [\w-]+){{1,3}},){_JOINT}$"
)
EXISTING = lazy_pattern(r"\b(?:already|existing|currently|today|still)\b")

# What follows the path, or the list that it is in.
_REST_OF_LIST = r"(?:[\s,/)\]]|§|\b(?:and|or|itself)\b)*+[\s:(\[|#—–=>→←-]*+"
_IS = r"(?:(?:is|are|was|stays?|remains?|will|must|should|can|be|stay|remain|left|also|all|both|deliberately) ){0,4}"
AFTER_RULED_OUT = lazy_pattern(
    _REST_OF_LIST
    + _IS
    + rf"(?:un(?:changed|touched|affected|modified)|as[ -](?:it )?is|as they are|alone|intact|out of scope|fine|none\b"
    rf"|(?:(?:needs?|requires?) )?no (?:\w+ )?(?:changes?|edits?|modifications?|updates?)\b|read[ -]only|nothing to"
    rf"|(?:do|does|wo|is|are|should|must)? ?{_NOT} {_HEDGE}{_CHANGE}\b(?<!ing)(?! §)"
    r"|(?:\w+ ){0,3}(?:a|the) (?:later|follow-up|separate|future) (?:task|change|pr|step)|deferred"
    r"|off[ -]limits|not (?:in scope|part of|involved|relevant)|unrelated|(?:\w+ and )?can be ignored)"
)
# "…, so it can stay" ends a sentence about one file.
LEFT_AS_IT_IS = lazy_pattern(
    r"[^§]*\b(?:it|this|that)(?: file)? (?:can|should|will|must) (?:stay|remain)(?: as (?:it )?is)?\W*$"
)
# In "the crash comes from a.py" and "a.py has grown too large" the file is at fault, which is where the work is.
BEFORE_AT_FAULT = lazy_pattern(
    r"\b(?:bugs?|crash|error|exception|npe|leak|fault|failure|regression|problem)"
    r" (?:comes|stems|originates) (?:from|in) $"
)
AFTER_AT_FAULT = lazy_pattern(r" (?:is|has (?:grown|become|got)) (?:\w+ )?too \w+")
AFTER_AS_MODEL = lazy_pattern(_REST_OF_LIST + r"as (?:a|an|the) (?:model|template|reference|guide|example|pattern)\b")
AFTER_CITE = lazy_pattern(
    _REST_OF_LIST
    + r"(?:for (?:reference|background|context|details|examples?)|(?:reference|read)(?: only)?\s*(?:$|[|)])"
    r"|already\b|(?:just|only) (?:to (?:see|read|check|look)|for)\b"
    r"|is (?:an?|the) (?:\w+ )?(?:example|model|reference|template)\b"
    r"|(?:last (?:week|month|year)|yesterday)\b"
    r"|(?:will )?(?:shows?|explains|describes|documents|demonstrates|illustrates) (?:how|why|what|the)\b)"
)
AFTER_RUN = lazy_pattern(
    _REST_OF_LIST
    + _IS
    + r"(?:(?:still|continues? to|keeps?) )?(?:(?:pass(?:es|ing)?|compiles?)\b(?! [¤\w]+ (?:to|through|into))"
    r"(?! (?:the|a|an|it)\b)|green|run(?: only)?\s*(?:$|[|)]))"
)
AFTER_EDIT = lazy_pattern(
    _REST_OF_LIST + rf"(?:\d+\W*)?(?:{_EDIT}\b(?<!adds)(?<!creates)(?<!clean)"
    r"|(?:also )?(?:gets?|gains?|needs?|should|must|has to|will (?:be|get|need|now|have|gain)|becomes?|now)\b)"
)
AFTER_ORDER = lazy_pattern(_REST_OF_LIST + _ORDER)
STATUS_LETTER = lazy_pattern(r"\s*+(?:[madr]|modified:|new file:|deleted:)\s++$")
CITING_COLUMN = lazy_pattern(r"\W*(?:model|reference|pattern|precedent|example|based on|see|source of truth)\b")
_REJECTED = (
    r"(?:rejected|declined|discarded|dismissed|abandoned|ruled out|not (?:chosen|taken|selected|adopted|doing|now)"
    r"|won't (?:do|fix)|decided against|out of scope)"
)
OPTION_COLUMN = lazy_pattern(
    r"\b(?:options?|alternatives?|approach(?:es)?|ideas?|proposals?|solutions?|verdict|decision)\b"
)
DECIDING_COLUMN = lazy_pattern(
    r"\b(?:chang|modif|edit|touch|action|verdict|decision|cho[io]?[cs]e|select|adopt|recommend|in scope|use\?)"
)
CELL_REJECTS = lazy_pattern(rf"\W*(?:{_REJECTED}|reject|dropped|deferred|too \w+$)\b|\s*[❌✗✘🚫]")
CELL_SAYS_NO = lazy_pattern(
    rf"\W*(?:no|none|unchanged|no changes?|no impact|leave|keep|skip|read[ -]only|{_REJECTED})"
    r"\s*(?:$|[,.;:(—–]|- )|\s*[❌✗✘]"
)
OPENS_REJECTED = lazy_pattern(
    rf"\W*(?:(?:option|alternative) \w+\W+)?{_REJECTED}(?: (?:option|alternative|idea))?\)? ?[:—–]"
)
AFTER_REJECTED = lazy_pattern(rf"(?:\(|[—–:] ?|- ){_REJECTED}(?:\s*$|[),.:]| because| as | since )")
MARKED_CHANGED = lazy_pattern(r"(?:[#(\[←]|<-|//|--)[ (\[]*+(?:new|modif|chang|updat|edit|delet|remov|add|extend)")
MARKED_EXISTING = lazy_pattern(
    r"\s*+(?:[#(\[←]|<-|//|--)[ (\[]*+(?:existing|exists|reused?)(?:[\s)\]]*+$|\W+(?:no |un))"
)
AFTER_STATEMENT = lazy_pattern(r"(?:[\s)]|'s)*+(?:is|are|was|has|have|currently|does|only|\w+[^s\W]s)\b")
AFTER_BEHAVIOUR = lazy_pattern(r" (?!works|builds|runs|exists|stays|remains|does|has|is)[a-z]+s [\w¤]")
AFTER_NOUN = lazy_pattern(r"'s\b|-\w")
AFTER_PATTERN = lazy_pattern(r"(?:'s)?[ -](?:patterns?|style|conventions?|precedent|approach|idiom)\b")
AFTER_NOTE = lazy_pattern(r"\s*+(?:\([^)]*+\)\s*+)?(?:[:—–|]|- )")

COMMAND = lazy_pattern(rf"\s*+(?:\$ )?(?:\w+=\S*+ )*+(?:{_PROGRAM}\s|\./)")
AFTER_COMMAND = lazy_pattern(rf"`{_PROGRAM} [^`]*+` \($")
ANY_COMMAND = lazy_pattern(r"[a-z][\w.-]*+ (?:[\w§=./-]++ )*+$")
EDITING_COMMAND = lazy_pattern(r"\s*+(?:\$ )?(?:(?:git )?(?:rm|mv)|git add|touch|sed -i|chmod|cat >+)[\s§]")
COMMENT = lazy_pattern(r"\s*+(?:#|//|--|/\*|<!--|;)\s*+(?:(?:file|in|new file):? )?$")

# What says that a thing is still to be made.
BEFORE_NEW = lazy_pattern(
    r"\b(?:creat(?:e|es|ing)|new|add(?:s|ing)?|introduce|implement|write|define|extract|expose|build|scaffold)\b"
    r"(?:(?!\b(?:to|in|from|of|for|with|like|see|using|via)\b).)*$"
)
AFTER_NEW = lazy_pattern(r"(?:\(\))?[\s|:(\[—–-]{1,8}(?:new|create)\b")
LIST_OF_NEW_THINGS = lazy_pattern(r"\b(?:to (?:create|add)|new \w+s|deliverables)\b")
MAKES_A_FILE = lazy_pattern(r"\b(?:creat\w+|new|add|write|scaffold|introduce|rename|move|split|extract)\b")

# The labels, tags and task numbers by which planning tools say outright what a file is for.
_PATHS_AND_NOTES = r"(?:[\s,+&\[\]¤§_]|\([^()]{0,80}\)|\b(?:and|new)\b)*+"
_EDITS = (
    r"(?:affected|impacted|modified|changed|touched|target) (?:code|files?|areas|paths|modules|tests|docs)"
    r"|files?[ _](?:affected|modified|changed|touched|created|to[ _](?:modify|change|create|edit|touch))"
)
_READS = (
    r"leverages?|source|spec(?:ification)?|design(?: doc(?:ument)?)?|inputs?|prerequisites?|consumes|depends on"
    r"|read[ _]first|context|mirror|pattern|constitution|prd"
)
EDITING_LABEL = lazy_pattern(rf"(?:\W*(?:{_EDITS}) ?:|\s*<files>){_PATHS_AND_NOTES}$")
# "Test: a_test.py" names a file to write only where it stands in a list of files.
KIND_LABEL = lazy_pattern(rf"\W*(?:code|tests?|docs?|documentation|config(?:uration)?) ?:{_PATHS_AND_NOTES}$")
LIST_OF_FILES = lazy_pattern(r"\W*(?:files?|impact)\W*$", re.I)
CITING_LABEL = lazy_pattern(rf"(?:^|[\[(|])[\W_]*(?:{_READS}) ?:[^.;:|]*$|<(?:read_first|context)>[^<]*$")
# Underscores around a label and its files, as in "_Leverage: a.py_", say how far it reaches, wherever it stands.
CITING_SPAN = lazy_pattern(rf"(?<!\S)_(?:{_READS}) ?:(?!.*_(?!\w))")
RUNNING_TAG = lazy_pattern(r"<(?:verify|automated)>[^<]*$")
HEADER_KEY = lazy_pattern(rf"\W*(?:{_EDITS}|files)\W*:", re.I)
CAPITAL_ORDER = lazy_pattern(r"\W*(?:MODIFY|CREATE|UPDATE|DELETE|EDIT):? $")
TASK_NUMBER = lazy_pattern(r"^\**T\d{3,4}[a-z]?\**:? (?:\**\[[^\]]{1,10}\]\** )*+")


class SectionTopic(StrEnum):
    """What a heading, or the line above a list, says of what is under it."""

    RULED_OUT = "ruled_out"
    REFERENCE = "reference"
    CHANGES = "changes"
    FILES = "files"
    COMMANDS = "commands"
    CHECKS = "checks"
    BACKGROUND = "background"
    CONTEXT = "context"
    NOTES = "notes"
    TESTS = "tests"
    STEPS = "steps"


_LABEL_WORD = _any(
    r"""a an the some any other and or of for on to from in by as is are was were we i that these this only also no not
    key main more further additional extra possible potential suggested known important useful relevant brief short
    prior previous earlier revision task tasks issues? tickets? prs? commits? work items? files? code docs? documents?
    documentation links? reading material notes? info information details? context background findings? evidence
    statement considered discussed explored evaluated options? ideas? approach(?:es)? designs? solutions? alternatives?
    rejected deferred future later steps? changes? technical project historical diagnostic executive root cause
    implementations? patterns? specs? plans? behaviou?r state risks? upstream sibling research exploration analysis
    investigation summary overview related references? with \d+"""
)


def _label(words: str) -> str:
    """Return a pattern for words that label a section. In "Order history" or "Background jobs" they are its subject."""
    return rf"(?:^|[^\w\s-]|- |\b{_LABEL_WORD} ) ?_?{_any(words)}(?=_?\s*(?:$|[^\w\s-])| - | {_LABEL_WORD}\b)"


# The first that fits wins.
TOPICS = {
    SectionTopic.RULED_OUT: lazy_pattern(
        rf"out[ -]of[ -]scope|non[- ]?goals?|not in scope|unchanged|untouched|{_NOT} (?:\w+ ){{0,2}}{_CHANGE}\b"
        r"|future work|\bnot doing\b|\bleave\b.*(?:alone|as is|§)|"
        + _label("follow-?ups? deferred rejected alternatives? leave")
    ),
    SectionTopic.REFERENCE: lazy_pattern(
        r"^\W*(?:\w+ ){0,2}(?:to )?(?:read(?:ing)?|reused?)(?: first| only)?\W*$|^[\W_]*(?:\w+ ){0,2}leverages?[\W_]*$"
        r"|(?:patterns?|conventions?) to|consulted|see also|prior art|precedents?|"
        + _label("references?(?!_to) related resources useful")
    ),
    SectionTopic.CHANGES: lazy_pattern(
        rf"\bfiles?\b.{{0,16}}\b{_CHANGE}|\b(?:{_CHANGE}|new) files?\b"
        r"|^\W*(?:changes|changing|changed|edits|modify|modified|create|added|new|where|deliverables?)\W*$"
    ),
    SectionTopic.FILES: lazy_pattern(r"\bfiles\b|^\W*scope\W*$"),
    SectionTopic.COMMANDS: lazy_pattern(
        r"^\W*(?:(?:tests?|commands?|checks?) to |re-?)?run(?: these| the following)?\W*$"
    ),
    SectionTopic.CHECKS: lazy_pattern(
        r"\bverif(?:y|ication)|validation\W*$|\bacceptance|how to test|^\W*run\b|\bmanual|\bchecks?\W*$"
    ),
    SectionTopic.BACKGROUND: lazy_pattern(
        _label("background origin history diagnostics? coordination post.implementation")
    ),
    SectionTopic.CONTEXT: lazy_pattern(
        r"current (?:state|behavio)|root cause|\bwhy\b|\bexisting\b|"
        + _label("context findings problems? motivation investigation analysis assumptions facts overview summary")
    ),
    SectionTopic.NOTES: lazy_pattern(
        r"\b(?:risks?|notes?|decisions?|dependenc\w+|questions|considerations|edge cases)\b"
    ),
    SectionTopic.TESTS: lazy_pattern(r"\btest(?:s|ing)?\b"),
    SectionTopic.STEPS: lazy_pattern(r"^\W*\d|\b(?:steps?|implementation|changes?|approach|phase|fix)\b"),
}

# Other languages order their words differently, so these count anywhere in the clause.
FOREIGN_RULED_OUT = lazy_pattern(
    r"\b(?:no|não|non|sin|sem|senza|sans|ne pas) (?:se )?"
    r"(?:toca|toqu|tocc|toucher|modifi(?:ca(?!t)|qu|er)|cambi|alter[ae]\b|alterar|mexer|changer)"
    r"|\b(?:inchangée?s?|unverändert|keine änderung|no cambia|ongewijzigd|bez zmian"
    r"|sin cambios|inalterado|invariato|без изменений)"
    r"|\b(?:dokunma|değiştirme)(?:yın|yin)?\b"
    r"|\bnicht (?:\w+ )?(?:anfassen|ändern|verändern|bearbeiten)|\bне (?:трога|меня|чіпа|зміню|изменя|редактир)"
    r"|不需?要?(?:修改|改动|更改|改|动)|无需(?:修改|改动)|保持不变|(?:変更|修正|編集)(?:しない|不要)|触らない|(?:수정|변경)하지|건드리지"
)
FOREIGN_LOOK = lazy_pattern(
    r"\b(?:ver|véase|veja|voir|vedi|siehe|vgl|consult(?:e|ar|er|a)|leer|lire|lesen|ejecut(?:a|ar)|executar|exécuter"
    r"|lancer|eseguire?|ausführen|starten|s'inspirant|siguiendo|seguindo|см|смотри(?:те)?|запусти(?:ть|те)?|по образцу"
    r"|zie|zobacz|uruchom|vorlage|vorbild|vérifier avec|beispiel|пример|como (?:referencia|referência|modelo|ejemplo)"
    r"|comme (?:modèle|référence|exemple))\b"
    r"|参考|参见|参照|运行|执行|実行|참고|참조|실행"
)
