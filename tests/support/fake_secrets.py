"""Secrets with the right shape, made at run time so that no scanner finds one in the repository."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
BASE64 = ALNUM + "+/"
URL_SAFE = ALNUM + "-_"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def provider_keys(seed=0):
    """{label: key}."""

    def some(length, alphabet=ALNUM):
        return noise(length, alphabet, seed)

    return {
        "AWS access key": "AKIA" + some(16, string.ascii_uppercase + "234567"),
        "GitHub token": "ghp_" + some(36),
        "GitLab token": "glpat-" + some(20, URL_SAFE),
        "Anthropic key": "sk-ant-api03-" + some(93, URL_SAFE) + "AA",
        "OpenAI key": "sk-proj-" + some(120, URL_SAFE),
        "Google API key": "AIza" + some(35, URL_SAFE),
        "Google Gemini key": "AQ.Ab8RN6" + some(44, URL_SAFE),
        "Cloudflare token": "cfut_" + some(40) + some(8, HEX),
        "Vercel token": "vcp_" + some(56),
        "Slack token": f"xoxb-{some(12, string.digits)}-{some(13, string.digits)}-{some(24)}",
        "Stripe key": "sk_live_" + some(24),
        "npm token": "npm_" + some(36),
        "PyPI token": "pypi-AgEIcHlwaS5vcmc" + some(80, URL_SAFE),
        "Hugging Face token": "hf_" + some(34, string.ascii_letters),
        "SendGrid key": f"SG.{some(22, URL_SAFE)}.{some(43, URL_SAFE)}",
        "Twilio key": "SK" + some(32, HEX),
        "Telegram bot token": f"{some(10, string.digits)}:AA{some(33)}",
        "JWT": f"eyJ{some(33)}.eyJ{some(70, URL_SAFE)}.{some(43, URL_SAFE)}",
    }


GITHUB_TOKEN = provider_keys()["GitHub token"]
KEY_LINES = [*(noise(64, BASE64, seed) for seed in range(6)), noise(10, BASE64) + "=="]


def private_key(kind="RSA "):
    """The lines of a PEM file."""
    armour = kind + "PRIVATE " + "KEY-----"
    return [f"-----BEGIN {armour}", *KEY_LINES, f"-----END {armour}"]
