"""Every way a kubeconfig can say where the server is and who we are."""

import base64
import json
import sys

from support import children, program
from support.faulty_server import authority, say, status
from support.mock_api import TOKEN, MockTest
from support.proxies import Tunnel

V1 = "client.authentication.k8s.io/v1"

# Prints the next of its arguments each time it runs, and notes what it was given.
PLUGIN = """import json, os, signal, sys
with open(os.environ["NOTES"], "a+") as notes:
    notes.seek(0)
    runs = len(notes.readlines())
    blocked = bool(signal.pthread_sigmask(signal.SIG_BLOCK, []))
    info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
    print(json.dumps({"info": info, "arguments": sys.argv[1:], "blocked": blocked}), file=notes)
print(sys.argv[1:][min(runs, len(sys.argv) - 2)])
"""


def encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def credential(version=V1, **fields) -> str:
    return json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": fields})


def command(*words, **fields) -> dict:
    base = {"apiVersion": V1, "interactiveMode": "Never", "command": words[0], "args": words[1:]}
    return {"exec": {**base, **fields}}


class Connecting(MockTest):
    def setUp(self):
        self.api = self.serve()

    def look(self, user, *flags, code=0, env=None, **cluster):
        """Reads the cluster, at the log level that says most."""
        kubeconfig = self.api.kubeconfig(user, **cluster)
        result = program.run("snapshot", "--kubeconfig", kubeconfig, *flags, code=code, env=env)
        self.assertNotIn("secret-", result.out + result.err)
        if code == 0:
            self.assertIn('"web-1"', result.out)
        return result


class StaticCredentials(Connecting):
    def test_a_token_stays_out_of_the_most_verbose_log(self):
        self.api.inject(say(status(500)))
        self.assertIn("500", self.look({"token": TOKEN}, "-v=10").err)

    def test_a_token_file_wins_over_a_token(self):
        path = program.write("token", f"\ufeff{TOKEN}\r\n")
        self.look({"tokenFile": str(path), "token": "secret-old"})

    def test_a_token_stands_in_for_a_missing_file(self):
        self.look({"tokenFile": "missing", "token": TOKEN})

    def test_a_token_file_is_read_again_after_a_401(self):
        path = program.write("token", "secret-old")

        def rotate(exchange):
            path.write_text(TOKEN)
            exchange.send(status(401))

        self.api.inject(rotate, times=20, when=lambda request: not self.api.admits(request))
        self.look({"tokenFile": str(path)})

    def test_a_token_cannot_add_a_header(self):
        result = self.look({"token": "secret-a\nImpersonate-User: root"}, code=2)
        self.assert_one_line(result, "the token holds a line break")
        self.assertEqual(self.api.requests, [])

    def test_a_password(self):
        wanted = "Basic " + encoded(b"ann:secret-word")
        self.api.admits = lambda request: request.headers["Authorization"] == wanted
        self.look({"username": "ann", "password": "secret-word"})

    def test_a_client_certificate_from_files_or_data_with_or_without_a_token(self):
        certificate, key = authority().certificate("ann", "/CN=ann")
        self.api.admits = lambda request: request.peer == "ann"
        self.look({"client-certificate": str(certificate), "client-key": str(key)})
        data = {
            "client-certificate-data": encoded(certificate.read_bytes()),
            "client-key-data": encoded(key.read_bytes()),
        }
        self.look({**data, "token": TOKEN})
        self.assertEqual(self.api.requests[-1].headers["Authorization"], f"Bearer {TOKEN}")

        other_key = {"client-key-data": encoded((authority().folder / "server.key").read_bytes())}
        result = self.look({**data, **other_key}, code=2)
        self.assert_one_line(result, "cannot use the client certificate and key")

    def test_impersonation(self):
        extra = {"example.com/team": ["red", "blue"]}
        user = {"as": "ann", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": extra}
        self.look({"token": TOKEN, **user})
        headers = self.api.requests[0].headers.items()
        expected = [
            ("Impersonate-User", "ann"),
            ("Impersonate-Uid", "7"),
            ("Impersonate-Group", "a"),
            ("Impersonate-Group", "b"),
            ("Impersonate-Extra-example.com%2Fteam", "red"),
            ("Impersonate-Extra-example.com%2Fteam", "blue"),
        ]
        self.assertEqual([each for each in headers if each[0].startswith("Imp")], expected)

    def test_no_credential_goes_over_plain_http(self):
        self.api = self.serve(certificate=None)
        self.assert_one_line(self.look({"token": TOKEN}, code=1), "401.*plain http server")
        self.assertEqual({each.headers["Authorization"] for each in self.api.requests}, {None})


class Plugins(Connecting):
    def plugin(self, *outputs, **fields) -> dict:
        self.notes = program.new_folder() / "notes"
        env = [{"name": "NOTES", "value": str(self.notes)}]
        return command(sys.executable, "-S", "-c", PLUGIN, *outputs, env=env, **fields)

    def runs(self) -> list:
        return [json.loads(line) for line in self.notes.read_text().splitlines()]

    def test_runs_once_with_no_shell_and_learns_of_the_cluster(self):
        user = self.plugin(credential(token=TOKEN), "$HOME; *", provideClusterInfo=True)
        config = {"audience": "7", "days": 7}
        extensions = [{"name": "client.authentication.k8s.io/exec", "extension": config}]
        self.look(user, env={"NOTES": "overridden/by/the/kubeconfig"}, extensions=extensions)
        (run,) = self.runs()
        self.assertEqual(run["arguments"][1], "$HOME; *")
        cluster = run["info"]["spec"].pop("cluster")
        expected = {"apiVersion": V1, "kind": "ExecCredential", "spec": {"interactive": False}}
        self.assertEqual(run["info"], expected)
        self.assertEqual((cluster["server"], cluster["config"]), (self.api.url, config))
        pem = base64.b64decode(cluster["certificate-authority-data"])
        self.assertEqual(pem, authority().authority.read_bytes().strip())

    def test_runs_again_once_after_a_401(self):
        self.look(self.plugin(credential(token="secret-revoked"), credential(token=TOKEN)))
        self.assertEqual(len(self.runs()), 2)

    def test_runs_again_when_its_token_expires_and_inherits_no_blocked_signal(self):
        self.api.admits = lambda request: True
        expired = credential(token="secret-first", expirationTimestamp="2020-01-01T00:00:00Z")
        kubeconfig = self.api.kubeconfig(self.plugin(expired, credential(token=TOKEN)))
        flags = [*self.flags(self.api)[2:], "--kubeconfig", kubeconfig]
        running = self.start(*flags, "--dry-run", "--descheduling-interval=1h")
        children.eventually(
            lambda: any(TOKEN in each.headers["Authorization"] for each in self.api.seen("")),
            "the second token",
        )
        running.stop()
        self.assertEqual([run["blocked"] for run in self.runs()], [False, False])

    def test_may_print_a_certificate(self):
        certificate, key = authority().certificate("bob", "/CN=bob")
        self.api.admits = lambda request: request.peer == "bob"
        pair = {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()}
        self.look(self.plugin(credential(**pair)))

    def test_may_answer_in_yaml(self):
        status = f"status:\n  expirationTimestamp: 2999-01-01T00:00:00Z\n  token: {TOKEN}"
        self.look(self.plugin(f"apiVersion: {V1}\nkind: ExecCredential\n{status}"))
        self.assertEqual(len(self.runs()), 1)

    def test_is_not_run_beside_a_static_token(self):
        self.look({"token": TOKEN, **command("false")})

    def test_failures(self):
        rows = [
            (command("/no-such-plugin", installHint="Get\nit."), 2, "No such file.*Get it.$"),
            (command("false"), 1, "false: failed with exit code 1"),
            (command("echo", '{"token": secret-oops}'), 1, "did not print an ExecCredential"),
            (command("echo", "token: *secret-oops"), 1, "did not print an ExecCredential"),
            (command("true"), 1, "did not print an ExecCredential"),
            (command("echo", credential(V1 + "beta1", token=TOKEN)), 2, "another version"),
            (command("echo", credential(clientKeyData="secret-k")), 1, "neither a token nor"),
            (command("yes"), 1, "printed more than 1 MiB"),
            (command("true", interactiveMode="Always"), 2, "there is no terminal"),
        ]
        for user, code, message in rows:
            with self.subTest(message):
                self.assert_one_line(self.look(user, code=code), f"credential plugin .*{message}")
        self.assertEqual(self.api.requests, [])

    def test_is_ended_when_it_hangs(self):
        result = self.look(command("sleep", "600"), "--request-timeout=50ms", code=1)
        self.assert_one_line(result, "sleep: did not finish within 100ms")


class Routes(Connecting):
    def test_the_server_may_have_a_path(self):
        self.look({"token": TOKEN}, server=f"{self.api.url}/k8s/clusters/one/")
        self.assertEqual(self.api.seen("list pods")[0].path, "/k8s/clusters/one/api/v1/pods")

    def test_tls_server_name_is_the_name_verified(self):
        authority().certificate("named", "/CN=named", "subjectAltName=DNS:api.test")
        self.api = self.serve(certificate="named")
        self.assert_one_line(self.look({"token": TOKEN}, code=1), "cannot verify the certificate")
        self.look({"token": TOKEN}, code=1, **{"tls-server-name": "other.test"})
        self.assertEqual(self.api.requests, [])
        self.look({"token": TOKEN}, **{"tls-server-name": "api.test"})
        self.assertEqual(self.api.requests[0].headers["Host"], f"127.0.0.1:{self.api.port}")

    def test_skipping_verification_is_announced(self):
        cluster = {"certificate-authority": None, "insecure-skip-tls-verify": True}
        self.assert_one_line(self.look({"token": TOKEN}, **cluster), "identity is not checked")

    def test_proxy_url(self):
        rows = [
            ("http://ann:secret-word@", "127.0.0.1", {"Basic " + encoded(b"ann:secret-word")}),
            ("http://", "[::1]", {None}),
            ("socks5://", "localhost", set()),
        ]
        for start, host, logins in rows:
            with self.subTest(proxy=start, host=host):
                tunnel = Tunnel(self.api.port)
                self.addCleanup(tunnel.close)
                cluster = {
                    "server": f"https://{host}:{self.api.port}",
                    "proxy-url": f"{start}127.0.0.1:{tunnel.port}",
                    "tls-server-name": "kubernetes.default.svc",
                }
                self.look({"token": TOKEN}, env={"NO_PROXY": "*"}, **cluster)
                self.assertEqual(tunnel.targets, {f"{host}:{self.api.port}"})
                self.assertEqual(tunnel.logins, logins)

    def test_a_proxy_that_is_down_is_named_without_its_password(self):
        address = f"127.0.0.1:{children.unused_port()}"
        result = self.look({"token": TOKEN}, code=1, **{"proxy-url": f"http://a:secret-@{address}"})
        self.assert_one_line(result, f"cannot reach .* through http://{address}")

    def test_the_environment_s_proxy_is_not_for_loopback(self):
        self.look({"token": TOKEN}, env={"HTTPS_PROXY": f"127.0.0.1:{children.unused_port()}"})

    def test_files_of_KUBECONFIG_are_merged_and_a_context_can_be_chosen(self):
        context = {"name": "mine", "context": {"cluster": "lab", "user": "me"}}
        mine = {"contexts": [context], "users": [{"name": "me", "user": {"token": TOKEN}}]}
        files = ["missing", self.api.kubeconfig({"token": "wrong"}), program.write("mine", mine)]
        env = {"KUBECONFIG": ":".join(map(str, files))}
        self.assertIn("401", program.run("snapshot", env=env, code=1).err)
        self.assertIn('"web-1"', program.run("snapshot", "--context=mine", env=env).out)
