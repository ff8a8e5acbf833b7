"""The image's files, run as a container would: in a read-only chroot, as user 1000."""

import functools
import os
import unittest

from support import in_cluster, program
from support.installation import HOME, Container, InstallationTest
from support.objects import SPREAD, policy
from support.tools import execute

ENTER = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec chroot "$@"'


@functools.cache
def can_mount():
    return os.geteuid() == 0 and execute("unshare", "--mount", "true", check=False).returncode == 0


class Image(InstallationTest):
    def setUp(self):
        if not can_mount():
            raise unittest.SkipTest("a read-only chroot needs root and a mount namespace")
        super().setUp()
        self.root = program.new_folder() / "image"
        execute("make", "image-root", f"IMAGE_ROOT={self.root}")
        program.write("etc/hosts", in_cluster.HOSTS, self.root)

    def run_inside(self, binary, *args, **options):
        execute("chmod", "-R", "a+rX", self.root)
        chroot = ["--userspec=1000:1000", self.root, binary]
        command = ["unshare", "--mount", "sh", "-c", ENTER, self.root, *chroot]
        return program.run(*args, command=command, **options)

    def test_the_charts_pod_rebalances_with_its_service_account_files(self):
        self.install_chart({"deschedulerPolicy": {"respread": {"mode": "enforce"}}})
        container = Container(self.lab, "CronJob")
        env = in_cluster.furnish(self.lab, container, self.root)
        self.run_inside(*container.spec["command"], *container.arguments(), env=env)
        self.assert_rebalanced()
        self.assertIsNotNone(self.lab.api.get("ConfigMap", "respread-state", HOME))

    def test_descheduler_is_respread_and_knows_time_zones(self):
        for zone, code in [("Europe/Berlin", 0), ("Europe/Atlantis", 2)]:
            window = {"days": ["Sat"], "from": "22:00", "to": "06:00", "timeZone": zone}
            program.write("policy.yaml", policy(SPREAD, respread={"windows": [window]}), self.root)
            args = ["validate", "--policy-config-file=/policy.yaml"]
            self.run_inside("/bin/descheduler", *args, code=code)

    def test_servers_are_verified_against_the_images_bundle(self):
        user = {"token": self.lab.plane.tokens["tester"]}
        no_authority = self.lab.plane.kubeconfig(user, **{"certificate-authority": None})
        program.write("kubeconfig", no_authority.read_text(), self.root)
        args = ["/bin/respread", "snapshot", "--kubeconfig=/kubeconfig"]
        self.assertIn("certificate", self.run_inside(*args, code=1).err)
        with (self.root / "etc/ssl/certs/ca-certificates.crt").open("a") as bundle:
            bundle.write(self.lab.plane.authority.read_text())
        self.assertIn('"web-0"', self.run_inside(*args).out)
