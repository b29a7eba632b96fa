"""Time the secret detector on 1 MB and 10 MB of ordinary and of hostile text."""

import argparse
import time
from pathlib import Path

from hookfw.policies.secrets import detector

TEXTS = {
    "source code": Path(argparse.__file__).read_text(),
    "one long token": "aB3",
    "key prefixes": "sk-",
    "JWT headers": "-eyJ",
    "URL logins": "://a:b",
    "at signs": "://a:" + "b@" * 200,
    "secret names": "key",
    "assignments": 'password="',
    "connection keywords": "host=a;pwd=",
    "PEM headers": "-----BEGIN PRIVATE " + "KEY-----\n",
    "commands": "mysql -u -p ",
    "real keys": "ghp_" + "aB3x" * 9 + "\n",
}


def seconds(scan, unit, size):
    text = (unit * (size // len(unit) + 1))[:size]
    start = time.process_time()
    scan(text)
    return time.process_time() - start


def main():
    for scan in (detector.recognised, detector.credentials, detector.mask):
        for name, unit in TEXTS.items():
            small = sum(seconds(scan, unit, 1_000_000) for _ in range(3)) / 3
            large = seconds(scan, unit, 10_000_000)
            print(f"{scan.__name__:12}{name:22}{small:6.2f} s {large:6.2f} s {large / small:5.1f}x")


if __name__ == "__main__":
    main()
