"""What a run of `vaak speak` made."""


def seconds(result):
    return [round(each["end"] - each["start"], 2) for each in result.phrases]
