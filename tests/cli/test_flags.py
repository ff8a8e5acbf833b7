"""The command line: spellings, refusals, help and completion, and that all of it is documented."""

import re
import subprocess

from support import program
from support.objects import zones
from support.tools import ROOT

ELECT = "--dry-run --leader-elect --descheduling-interval=5m"

REFUSED = {
    "": "evicting needs --policy-config-file",
    "--dry-run=false": "evicting needs --policy-config-file",
    "audti": 'unknown command "audti"; did you mean audit?',
    "--dryrun": "unknown flag --dryrun; did you mean --dry-run?",
    "--interval=5m": "did you mean --descheduling-interval?",
    "-dry-run": "unknown flag -dry-run; did you mean --dry-run?",
    "-namespace=a": "did you mean --namespace?",
    "--frobnicate": "unknown flag --frobnicate; see respread --help",
    "--max-pods-to-evict-per-node=1": "use maxNoOfPodsToEvictPerNode in the policy",
    "--node_selector a=b": "dropped --node-selector; use nodeSelector in the policy",
    "--evict-local-storage-pods": "use evictLocalStoragePods in the policy's DefaultEvictor",
    "--kubeconfig-file=a": "use --kubeconfig",
    "--dry-run false": "as in --dry-run=false",
    "--dry-run=perhaps": "neither true nor false",
    "--kubeconfig": "--kubeconfig needs a value",
    "--context --dry-run": "--context needs a value",
    "--policy-config-file=": "--policy-config-file needs a value",
    "--cycle-timeout=5": "not a duration such as",
    "--dry-run --cycle-timeout=0": "must be above 0",
    "--secure-port=65536": "from 0 to 65535",
    "--client-connection-qps=fast": "not a number",
    "-o yaml": "not one of text, json, html",
    "validate -o html": "validate writes text or json",
    "validate --dry-run": "validate does not take --dry-run, which is for run",
    "--topology-key=a": "run does not take --topology-key, which is for audit",
    "audit web": 'unexpected argument "web"',
    "explain": "usage: respread explain NAMESPACE/POD",
    "simulate": "simulate needs -f MANIFEST, --drain NODES or --remove NODES",
    "simulate --cordon a": "simulate needs -f MANIFEST",
    "simulate -f - --snapshot -": "only one input can come from stdin",
    "audit --now=2025-01-01T00:00:00Z": "--now needs --snapshot",
    "--snapshot=a --now=noon": "not a time such as",
    "--snapshot=a --descheduling-interval=1m": "needs a live cluster",
    "--dry-run --bind-address=localhost": "not an IP address",
    "--dry-run --tls-cert-file=a": "go together",
    "--dry-run --pushgateway=127.0.0.1": "must begin with http",
    "--dry-run --leader-elect": "--leader-elect needs --descheduling-interval",
    f"{ELECT} --leader-elect-lease-duration=107s": "must exceed --leader-elect-renew-deadline",
    f"{ELECT} --leader-elect-renew-deadline=31.2s": "must exceed 1.2 times",
    f"{ELECT} --leader-elect-resource-lock=endpoints": "not one of leases",
    "completion csh": "the shells are bash, zsh and fish",
}

DESCHEDULERS = """
    --v=3 -v 3 --logging-format text --dry_run=true --descheduling-interval 0 --secure_port 0
    --client-connection-qps=5 --client-connection-burst 10 --bind-address=127.0.0.1
    --tls-min-version=VersionTLS13 --disable-metrics --leader-elect=false
    --leader-elect-lease-duration=15s --leader-elect-renew-deadline=10s
    --leader-elect-retry-period=2s --leader-elect-resource-lock=leases
    --leader-elect-resource-name=a --leader-elect-resource-namespace=b
    --feature-gates=EvictionsInBackground=true,AllBeta=false
"""
WITHOUT_EFFECT = """
    --cert-dir=a --tls-cipher-suites=a --enable-http2
    --vmodule=a=1 --log-flush-frequency=5s --otel-collector-endpoint=a --otel-service-name=a
    --otel-sample-rate=1 --otel-trace-namespace=a --otel-transport-ca-cert=a
    --otel-fallback-no-op-on-error --tls-min-version=VersionTLS10 --tls-curve-preferences=23
    --logtostderr --alsologtostderr=false --stderrthreshold INFO --log-dir= --log-file=a
    --log-file-max-size=1 --one-output --skip-headers --skip-log-headers --add-dir-header
    --log-backtrace-at=a.go:1
"""


def commands():
    section = program.run("--help").out.partition("Commands:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\w+)", section, re.M)


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--([a-z][a-z0-9-]*)", text))


def complete(*words):
    script = program.run("completion", "bash").out
    call = 'COMP_WORDS=(respread "$@"); COMP_CWORD=$#; _respread; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script + call, "bash", *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


class Flags(program.TestCase):
    def test_refusals_are_one_line(self):
        for words, message in REFUSED.items():
            with self.subTest(words):
                result = program.run(*words.split(), code=2)
                self.assertIn(message, result.err)
                self.assertEqual((result.out, result.err.count("\n")), ("", 1))

    def test_spellings(self):
        path = ROOT / "policies/clean-up.yaml"
        for words in (
            ["validate", f"--policy-config-file={path}", "-o", "json"],
            ["validate", "--policy_config_file", path, "-ojson"],
            ["--policy-config-file", path, "-o=json", "validate"],
            ["validate", "--output=text", "--output", "json", "--", path],
        ):
            with self.subTest(words):
                self.assertEqual(program.run(*words).json["policies"][0]["file"], str(path))

    def test_deschedulers_flags_warn_only_if_they_do_nothing(self):
        self.assertNotIn("warning", program.plan(zones(a=1), *DESCHEDULERS.split()).err)
        warned = re.findall(
            r"warning: --([\w-]+).* has no effect",
            program.plan(zones(a=1), *WITHOUT_EFFECT.split()).err,
        )
        self.assertEqual(set(warned), flags_in(WITHOUT_EFFECT))

    def test_version(self):
        version = program.run("version", "-o", "json").json["version"]
        self.assertRegex(version, r"^\d+\.\d+\.\d+")
        self.assertTrue(program.run("--version").out.startswith(f"respread {version}\n"))

    def test_help_shows_a_commands_own_flags(self):
        text = program.run("simulate", "-h").out
        self.assertEqual(text, program.run("help", "simulate").out)
        self.assertIn("cordon", flags_in(text))
        self.assertNotIn("leader-elect", flags_in(text))

    def test_help_opens_with_examples(self):
        for words in [[], *([name] for name in commands())]:
            with self.subTest(words):
                second_paragraph = program.run("help", *words).out.split("\n\n")[1]
                self.assertRegex(second_paragraph, r"^Examples:\n  # .+\n  .*respread")

    def test_bash_completion(self):
        self.assertEqual(complete("s"), ["simulate", "snapshot"])
        self.assertEqual(complete("--dry"), ["--dry-run"])
        self.assertEqual(complete("simulate", "--cor"), ["--cordon"])
        self.assertEqual(complete("audit", "--cor"), [])
        self.assertEqual(complete("-o", "j"), ["json"])
        self.assertEqual(complete("--output", "=", "h"), ["html"])

    def test_every_shell_gets_every_flag(self):
        expected = flags_in(program.run("completion", "bash").out) - {"flag"}
        self.assertEqual(flags_in(program.run("completion", "zsh").out), expected)
        fish = program.run("completion", "fish").out
        self.assertEqual(set(re.findall(r" -l (\S+)", fish)), expected)


class Documented(program.TestCase):
    def test_the_reference_is_fresh(self):
        generator = (program.BINARY.with_name("reference"),)
        for page in (ROOT / "docs/cli.md", ROOT / "docs/respread.1"):
            with self.subTest(page.name):
                fresh = program.run(page, command=generator).out
                self.assertEqual(page.read_text(), fresh, "run `make docs`")

    def test_commands_and_flags(self):
        names = commands()
        helps = [program.run("help", name).out for name in names]
        self.assertLessEqual(max(len(line) for text in helps for line in text.splitlines()), 100)
        flags = flags_in("".join(helps))
        self.assertIn("cordon", flags)
        for page in ("docs/cli.md", "docs/respread.1"):
            with self.subTest(page):
                text = re.sub(r"\\f[BIR]|\\(?=-)", "", (ROOT / page).read_text())
                self.assertEqual(flags_in(text), flags)
                self.assertLessEqual(set(names), set(re.findall(r"^`?(\w+)", text, re.M)))

    def test_flags_that_do_nothing_are_listed_only_for_those_who_switch(self):
        idle = set(re.findall(r'IGNORED\("([\w-]+)"', (ROOT / "src/cli/flags.c").read_text()))
        self.assertIn("vmodule", idle)
        page = (ROOT / "docs/switching.md").read_text()
        section = page.partition("## Flags that do nothing")[2].partition("\n## ")[0]
        self.assertEqual(flags_in(" ".join(re.findall(r"^`--[^|]*\|", section, re.M))), idle)
        for words in (["--help"], ["completion", "bash"]):
            self.assertEqual(flags_in(program.run(*words).out) & idle, set())

    def test_keys(self):
        """A key is the string that opens a row of a `struct key` table."""
        row = re.compile(r'\{\s*(?:\.name = "(\w+)"|"(\w+)",\s+(?:[.a-z]|[A-Z]+\())')
        pages = {name: (ROOT / f"docs/{name}.md").read_text() for name in ("policy", "schedulers")}
        found = set()
        for source in sorted((ROOT / "src/policy").glob("*.[ch]")):
            shared = source.name == "api_types.c"
            page = pages["schedulers" if source.name.startswith("scheduler") else "policy"]
            text = "".join(pages.values()) if shared else page
            code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))
            keys = {first or second for first, second in row.findall(source.read_text())}
            found |= keys
            with self.subTest(source.name):
                self.assertEqual(keys - set(re.findall(r"\w+", code)), set())
        self.assertLessEqual({"maxNoOfPodsToEvictTotal", "windows", "args", "multiPoint"}, found)

    def test_example_policies_are_valid(self):
        blocks = re.findall(
            r"```yaml\n(apiVersion: (\w+).*?)```",
            "".join((ROOT / f"docs/{name}.md").read_text() for name in ("policy", "schedulers")),
            re.S,
        )
        self.assertTrue(blocks)
        for text, group in blocks:
            flag = "--policy-config-file" if group == "descheduler" else "--scheduler-config"
            program.run("validate", "--strict", flag, "-", stdin=text)
