"""Keys that look secret, but are made to be shipped to browsers and apps."""

from hookfw.policies.secrets.finding import Finding

# In the name that a key is given.
_PUBLIC_NAMES = ("public", "vite_", "react_app_", "gatsby_", "firebase", "browser", "current_key")
# Within a few lines of a setting named `apiKey` or `key`.
_PUBLIC_SETTINGS = (
    *("authdomain", "firebaseconfig", "messagingsenderid", "storagebucket", "gcm_sender_id"),
    *("maps/api/js", "maps/embed", "docsearch", "indexname", "algoliasearch/lite"),
)
_NEARBY = 250


def is_public(finding: Finding, text: str, folded: str) -> bool:
    if finding.label == "JWT":
        return _is_anonymous(text[finding.start : finding.end])
    if finding.label != "Google API key" and not finding.label.startswith(("secret", "random")):
        return False
    before = folded[max(finding.start - 60, 0) : finding.start].removesuffix("<string>")
    name = "".join(before.rstrip("\\\"'`=: \t\r\n").split()[-1:]).removesuffix("</key>")
    if finding.label == "Google API key" and any(word in name for word in _PUBLIC_NAMES):
        return True
    if not name.endswith(("apikey", "?key", "&key", ">api_key")):
        return False
    nearby = folded[max(finding.start - _NEARBY, 0) : finding.end + _NEARBY]
    return any(setting in nearby for setting in _PUBLIC_SETTINGS)


def _is_anonymous(token: str) -> bool:
    """Whether a JWT is a Supabase `anon` key."""
    import binascii

    try:
        claims = binascii.a2b_base64(token.split(".")[1].replace("-", "+").replace("_", "/") + "==")
    except binascii.Error:
        return False
    return b'"role":"anon"' in claims.replace(b" ", b"")
