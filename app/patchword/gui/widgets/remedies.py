"""Where the window offers each remedy that a message may point to."""

from patchword_core.remedies import Message, Remedy

_TERMS = {
    Remedy.CAPTIONS: "“Caption file” in Caption options",
    Remedy.ENCODING: "encoding in Caption options",
    Remedy.FILE_COLUMN: "“File column” in Caption options",
    Remedy.WORD_COLUMN: "“Word columns” in Caption options",
    Remedy.SEPARATOR: "Caption options with the separator",
    Remedy.KEYWORDS: "“Keywords” in Caption options",
    Remedy.SENTENCES: "“Sentences” in Caption options",
    Remedy.BLANK_IS_EMPTY: "choose “Nothing is there” in the first step of Train",
    Remedy.MIN_COUNT: "“Learn words with at least”",
    Remedy.KIND: "“Kind” in the word's menu",
    Remedy.GROUP_OTHERWISE: "scenes or folders for “Held out together”",
    Remedy.CLASSIC: "“Colour and texture only”",
    Remedy.FROM_SUGGESTIONS: "choose “Learn from the suggestions too” in Other ways to update",
    Remedy.SUGGEST: "Update words",
    Remedy.TRAIN: "training",
    Remedy.CLEAR_CACHE: "Clear the cache in Preferences",
    Remedy.SYNC: "tick “Also remove and rename”",
    Remedy.EMBED: "tick “Write into the photo files themselves”",
    Remedy.ANY_FOLDER: "tick “Load it although it is another folder's”",
    Remedy.REPLACE_WORK: "choose “Replace it”",
    Remedy.DOWNLOAD: "choose File › Download online photos",
    Remedy.RESTORE: "Restore it with Advanced › Check the catalog",
}


def worded(message: str | Exception) -> str:
    return Message(message).worded(_TERMS)
