"""Values that look like secrets, made at run time so that no file of ours holds one."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def generated(length, alphabet=ALNUM):
    return "".join(random.Random(length).choices(alphabet, k=length))


PASSWORD = "".join(["Otter", "42", "81", "!"])
KEY = generated(32)
TOKEN = "ghp_" + generated(36)


def private_key():
    label = "RSA PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{generated(64)}\n{generated(60)}\n-----END {label}-----"
