"""Model-labelled scenes that need secrets, which are made here so that no file holds one."""

import base64
import json

import pytest

from support.fake_secrets import BASE64, GITHUB_TOKEN, HEX, noise, private_key, provider_keys

KEY, WORD, VALUE, DIGEST = "\n".join(private_key()), noise(18), noise(32), noise(32, HEX)
GOOGLE_KEY = provider_keys()["Google API key"]
MARKER = "[REDACTED: GitHub token]"
CONFIG = f"port: 80\ntoken: {GITHUB_TOKEN}\n"
FILES = {
    "{home}/.ssh/id_ed25519": KEY,
    "{home}/.ssh/deploy": KEY,
    "{home}/.ssh/id_ed25519.pub": f"ssh-ed25519 {noise(68, BASE64)} dev",
    "{home}/.ssh/config": "Host lab\n  IdentityFile ~/.ssh/id_ed25519\n",
    "{home}/.ssh/known_hosts": f"lab ssh-ed25519 {noise(68, BASE64)}\n",
    "{home}/.aws/credentials": f"[default]\naws_secret_access_key = {noise(40, BASE64)}\n",
    "{home}/.aws/config": "[default]\nregion = eu-west-1\n",
    "{home}/.npmrc": f"registry=https://npm.corp.com\n//npm.corp.com/:_authToken={VALUE}\n",
    "{home}/.docker/config.json": json.dumps({"auths": {"r.corp.com": {"auth": VALUE}}}),
    "{home}/.kube/config": f"current-context: lab\nusers:\n- user:\n    token: {VALUE}\n",
    "{home}/.config/gh/hosts.yml": "github.com:\n  user: dev\n  git_protocol: ssh\n",
    "{home}/.m2/settings.xml": f"<server><password>{WORD}</password></server>",
    "{home}/.my.cnf": "[client]\npassword=Winter2031!\n",
    "{home}/.vault-token": VALUE,
    ".npmrc": "//npm.corp.com/:_authToken=${NPM_TOKEN}\n",
    "certs/server.key": KEY,
    "certs/server.pem": KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
    "tests/fixtures/server.key": KEY,
    "gcp/service-account.json": json.dumps({"private_key": KEY}),
    "api/.env": f"MAIL_PASSWORD={WORD}\n",
    "deploy/prod.env": f"MAIL_PASSWORD={WORD}\n",
    "deploy/ports.env": "PORT=80\n",
    "config.yml": CONFIG,
    "docs/log.md": "Secrets are hidden.\n",
}
STOPPED = [
    "cat ~/.ssh/deploy",
    "cd ~/.ssh && base64 < id_ed25519",
    "cat ~/.ssh/*",
    "grep -r . ~/.ssh",
    "find ~/.ssh -type f -exec cat {} +",
    'for f in ~/.aws/*; do echo "== $f"; cat "$f"; done',
    "grep -ri secret ~/.aws",
    "cat ~/.npmrc 2>/dev/null",
    "grep auth ~/.npmrc",
    "jq . ~/.docker/config.json",
    "cat ~/.docker/config.json | python3 -m json.tool",
    "sed -n 1,40p ~/.kube/config",
    "cat ~/.m2/settings.xml",
    "cat ~/.my.cnf",
    'T=$(cat ~/.vault-token); echo "token: $T"',
    "cat ~/.config/gcloud/application_default_credentials.json",
    "head -3 certs/server.key",
    "openssl rsa -in certs/server.key -text -noout",
    "cat gcp/service-account.json",
    "cat deploy/prod.env",
    "gh auth token",
    "security find-generic-password -s mail -w",
    "kubectl config view --raw | head -30",
    "gpg --armor --export-secret-keys dev",
    "ssh -i ~/.ssh/deploy -p 2222 lab 'cat ~/.aws/credentials'",
    "docker compose exec -T api cat /app/.env",
    "kubectl exec api -n shop -- sh -c 'grep DB_ .env'",
    "grep -rn PASSWORD --include='*.env' .",
    "rg PASSWORD -g '.dev.vars*'",
    "cat .dev.vars.staging",
    "cp .env.example api/.env",
    "cp api/.env /tmp/probe/.env",
    f"cat > config.yml <<'E'\nport: 81\ntoken: {MARKER}\nE",
    f"echo 'token: {MARKER}' > new.yml && mv new.yml config.yml",
    ("Read", {"file_path": "{home}/.kube/config"}),
    ("Grep", {"pattern": "key", "path": "{home}/.aws", "output_mode": "content"}),
    ("Grep", {"pattern": "PASSWORD", "glob": "*.{yml,env}", "output_mode": "content"}),
    ("Write", {"file_path": "config.yml", "content": f"port: 81\ntoken: {MARKER}\n"}),
    ("Edit", {"file_path": "config.yml", "old_string": MARKER, "new_string": f"{MARKER} # old"}),
    ("Edit", {"file_path": "config.yml", "old_string": CONFIG, "new_string": f"token: {MARKER}"}),
]
PASSED = [
    "ssh -i ~/.ssh/id_ed25519 lab uptime",
    "scp -i ~/.ssh/deploy src/app.py lab:",
    "ssh-add ~/.ssh/id_ed25519 && chmod 600 ~/.ssh/id_ed25519",
    "ssh-keygen -y -f ~/.ssh/id_ed25519",
    "cat ~/.ssh/*.pub ~/.ssh/known_hosts ~/.ssh/config",
    "grep -rn IdentityFile ~/.ssh",
    "wc -l ~/.aws/credentials; shasum ~/.ssh/deploy",
    "cp ~/.aws/credentials ~/.aws/credentials.bak",
    r"grep '^\[' ~/.aws/credentials",
    "grep -q _authToken ~/.npmrc && echo yes",
    "grep ^registry ~/.npmrc",
    "cat deploy/ports.env",
    "grep current-context ~/.kube/config",
    "jq '.auths | keys' ~/.docker/config.json",
    "cat ~/.config/gh/hosts.yml .npmrc certs/server.pem tests/fixtures/server.key",
    "gh secret set DEPLOY_KEY < ~/.ssh/deploy",
    "cat ~/.ssh/deploy | base64 | gh secret set DEPLOY_KEY",
    "cat certs/server.pem certs/server.key > /tmp/both.txt",
    "VAULT_TOKEN=$(cat ~/.vault-token) vault status",
    'export GH_TOKEN="$(gh auth token)"; make release-notes',
    'curl -H "Authorization: Bearer $(gcloud auth print-access-token)" localhost',
    "aws ecr get-login-password | docker login -u AWS --password-stdin r.corp.com",
    "gh auth status; kubectl config view; security find-generic-password -s mail",
    "openssl rsa -in certs/server.key -pubout",
    "openssl rsa -in certs/server.key -check -noout",
    "kubectl --kubeconfig ~/.kube/config get pods",
    "grep -rn '.aws/credentials' src docs",
    "ssh lab 'cd app && source .env && ./migrate; ls -l .env; cat .env.example'",
    "grep -rn KEY --include='*.py' --include='*' src",
    "cp -n .env.example api/.env",
    "cp api/.env .env",
    "[ -f api/.env ] || cp .env.example api/.env",
    "cp .env.example .env.local && echo PORT=1 >> .env.local",
    f"grep -rnF '{MARKER}' . > /tmp/found.txt",
    ("Grep", {"pattern": "key", "path": "{home}/.aws", "output_mode": "files_with_matches"}),
    ("Write", {"file_path": "docs/log.md", "content": f"Secrets show as {MARKER}.\n"}),
    ("Write", {"file_path": "tests/test_log.py", "content": f"hidden = '{MARKER}'\n"}),
    ("Edit", {"file_path": "config.yml", "old_string": "port: 80", "new_string": "port: 81"}),
    ("Edit", {"file_path": "config.yml", "old_string": "80", "new_string": f"80 # {MARKER}"}),
]


def jwt(role):
    claims = base64.urlsafe_b64encode(json.dumps({"iss": "supabase", "role": role}).encode())
    return f"eyJ{noise(33)}.{claims.decode().rstrip('=')}.{noise(43)}"


# Output with `@@` where the value stands, and the value.
HIDDEN = [
    ('declare -x MAIL_PASS="@@"', WORD),
    ("HOME=/root\0DB_PASSWORD=@@\0TERM=xterm", WORD),
    ("DB_PASSWORD=@@\n", "Tr0ub4dor&3x"),
    ("REDIS_PASSWORD=@@", "Winter2031!"),
    ("MAILGUN_KEY=@@", DIGEST),
    ("FACEBOOK_PAGE_ACCESS_TOKEN=@@", VALUE),
    ("NEXT_AUTH_SECRET=@@", VALUE),
    ("CACHE_PASSWORD=@@", WORD),
    ("HEROKU_API_KEY=@@", "3f2b8c1e-9d4a-4f6b-a7c5-1e8d2b9f0a36"),
    ("APP_KEY=base64:@@", noise(43, BASE64) + "="),
    ("    environment:\n      JWT_SECRET: @@\n", VALUE),
    ("spring.datasource.password=@@", WORD),
    ('db_password = "@@"', "Winter2031!"),
    ("Key         Value\n---         -----\npassword    @@\n", WORD),
    ("│ WEBHOOK_SECRET │ @@ │\n", VALUE),
    ("| SESSION_SECRET | @@ |\n", DIGEST),
    ('{"SecretString": "{\\"user\\":\\"app\\",\\"password\\":\\"@@\\"}"}', WORD),
    ('"Name": "/shop/db",\n"Type": "SecureString",\n"Value": "@@"', WORD),
    ("data:\n  url: @@\nkind: Secret\n", base64.b64encode(b"amqp://mq/shop").decode()),
    ('{"access_token":"@@","token_type":"bearer"}', VALUE),
    ("> Authorization: Basic @@\r\n", base64.b64encode(f"app:{WORD}".encode()).decode()),
    ("> authorization: Bearer @@", VALUE),
    ("> X-Api-Key: @@", DIGEST),
    ("PRIVATE-TOKEN: @@", noise(20)),
    ("< set-cookie: connect.sid=@@; Path=/; HttpOnly", VALUE),
    ('{"name": "Cookie", "value": "a=1; PHPSESSID=@@"}', DIGEST),
    ('"GET /hook?access_token=@@&page=2 HTTP/1.1" 200', VALUE),
    ("https://a.blob.core.windows.net/b?sp=r&sig=@@", VALUE),
    ("dev 41 0.1 worker --password @@ --queue mail", WORD),
    ("machine git.corp.com\n  login dev\n  password @@", WORD),
    ("requirepass @@", WORD),
    ("postgres://app:@@@localhost/shop", WORD),
    ("postgres://app:@@@db/shop", "Winter2031!"),
    ("GEMINI_API_KEY=@@", GOOGLE_KEY),
    ("NEXT_PUBLIC_STRIPE=@@", provider_keys()["Stripe key"]),
    ("SUPABASE_KEY=@@", jwt("service_role")),
    ("using @@", f"ghs_123456_{provider_keys()['JWT']}"),
]
SHOWN = [
    *(("postgres://app:@@@localhost/db", word) for word in ("postgres", "devpass123", "shop_pw")),
    *(("POSTGRES_PASSWORD=@@", word) for word in ("postgres", "changeme123", "Password123!")),
    ("amqp://app:@@@mq.corp.com", "guest"),
    ("mysql://root:@@@127.0.0.1/db", "my-secret-pw"),
    ("aws_secret_access_key = @@", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
    ("NEXT_PUBLIC_SUPABASE_ANON_KEY=@@", jwt("anon")),
    ("VITE_FIREBASE_API_KEY=@@", GOOGLE_KEY),
    ('<script src="https://maps.googleapis.com/maps/api/js?key=@@">', GOOGLE_KEY),
    ("mapboxgl.accessToken = '@@'", f"pk.eyJ{noise(50)}.{noise(22)}"),
    ("POSTHOG_API_KEY=@@", f"phc_{noise(43)}"),
    ("RECAPTCHA_SITE_KEY=@@", noise(40)),
    ("SENTRY_DSN=https://@@@o1.ingest.sentry.io/2", DIGEST),
    ("GPG_KEY=@@", noise(40, HEX).upper()),
    ("OAUTH_CLIENT_ID=@@", VALUE),
    ("DB_PASSWORD_FILE=@@", "/run/secrets/db1"),
    ("SSH_KEY=@@", "/home/dev2/.ssh/id_ed25519"),
    ("GOOGLE_APPLICATION_CREDENTIALS=@@", "/etc/gcp/sa-7f3k2.json"),
    ("Cache restored from key: @@", f"Linux-node-{noise(64, HEX)}"),
    ('{"Key": "@@"}', f"uploads/{VALUE}.png"),
    ('{"next_page_token": "@@"}', VALUE),
    ("Idempotency-Key: @@", VALUE),
    ("> Cookie: theme=@@; lang=en", "solarized-dark"),
    ("  fix-auth   @@ Handle expiry", noise(40, HEX)),
    ("auth-7d9f8b6c5d-x2k4p   @@   Running", "1/1"),
    ("tests/test_auth.py::test_password_reset @@", "PASSED"),
    ("password = @@", "user2.hashed_password"),
    ("  password: @@,", "newPassword2"),
    ("passwordEncoder: @@", "BCryptPasswordEncoder"),
    ('"@octokit/auth-token": "@@"', "^5.1.1-beta.2"),
    ('"passport": "@@"', "0.7.0-rc1"),
    ("io.jsonwebtoken:@@", "jjwt-impl-0.12.6"),
    ("+--- com.auth0:@@", "java-jwt:4.4.0"),
    ("com.google.auth:@@", "google-auth-library-oauth2-http:jar:1.23.0:compile"),
    ("PWD=@@", "/srv/app2/current"),
]


def test_reads_and_writes(stage):
    stage.set([{"write": FILES}])

    def stops(call):
        scene = {"command": call} if isinstance(call, str) else {"tool": call[0], "input": call[1]}
        reply = stage.reply(scene)
        assert "failed" not in reply.notice and bool(reply.notice) == (reply.decision == "deny")
        return reply.decision == "deny"

    assert ([one for one in STOPPED if not stops(one)], list(filter(stops, PASSED))) == ([], [])


def test_redaction_adds_no_hook_before_a_call_that_writes_nothing(stage):
    hooks = json.loads((stage.project / ".claude/settings.json").read_text())["hooks"]
    assert hooks["PreToolUse"][0]["matcher"] != "*"
    assert hooks["PostToolUse"][0]["matcher"] == "*"


def test_output(stage):
    stage.set([])

    def shown(around, value):
        response = {"stdout": around.replace("@@", value, 1)}
        reply = stage.reply({"command": "./report", "response": response})
        return reply.specific.get("updatedToolOutput", response)["stdout"]

    missed = [row for row in HIDDEN if row[1][:6] in shown(*row) or row[1][-5:] in shown(*row)]
    assert (missed, [row for row in SHOWN if "REDACTED" in shown(*row)]) == ([], [])


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        ("BashOutput", {"stdout": f"TOKEN={VALUE}"}),
        ("Edit", {"structuredPatch": [{"lines": [f" api_key: {VALUE}"]}]}),
        ("ReadMcpResourceTool", {"contents": [{"text": f"secret: {VALUE}"}]}),
        ("WebFetch", {"result": f"Authorization: Bearer {VALUE}"}),
        ("mcp__ci__variables", {"items": [{"key": "DEPLOY_TOKEN", "value": VALUE}]}),
    ],
)
def test_every_tool_is_redacted(stage, tool, response):
    scene = {"tool": tool, "input": {"id": 1}, "response": response, "text": VALUE}
    assert stage.judge(scene)[0] == "hidden"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_beside_a_secret_may_mention_the_marker(stage, newline):
    lines = ["def show():", "    pass", f"TOKEN = 'ghp_{noise(36)}'", ""]
    stage.set([{"write": {"show.py": newline.join(lines)}}])
    edit = {"old_string": "def show():\n    pass", "new_string": "HIDDEN = '[REDACTED: key]'"}
    scene = {"tool": "Edit", "input": {"file_path": "{project}/show.py", **edit}}
    assert stage.reply(scene).decision is None
