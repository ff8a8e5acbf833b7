"""deploy/Dockerfile, built by `make image` and run as the chart's pod.

buildah does both in a chroot, and debootstrap makes the image to compile in, so this needs neither
a daemon nor a registry. It does need root, a Debian mirror, and a few minutes.
"""

import json
import os
import shutil

from support import in_cluster, program
from support.installation import Container, InstallationTest
from support.tools import execute


class Buildah:
    """With a store of its own, which is removed when the run ends."""

    def __init__(self):
        missing = [name for name in ("buildah", "debootstrap") if not shutil.which(name)]
        if missing or os.geteuid() != 0:
            raise RuntimeError(f"this test needs {' and '.join(missing) or 'root'}")
        store = program.new_folder()
        places = f'graphroot = "{store}/graph"\nrunroot = "{store}/run"\n'
        config = program.write("storage.conf", f'[storage]\ndriver = "vfs"\n{places}', store)
        self.env = {"BUILDAH_ISOLATION": "chroot", "CONTAINERS_STORAGE_CONF": str(config)}

    def execute(self, *command) -> str:
        return execute("env", *(f"{k}={v}" for k, v in self.env.items()), *command).stdout.strip()

    def __call__(self, *args) -> str:
        return self.execute("buildah", *args)

    def bootstrap(self, image: str) -> None:
        container = self("from", "scratch")
        self.execute("debootstrap", "--variant=minbase", "bookworm", self("mount", container))
        self("commit", "--rm", container, image)


class Image(InstallationTest):
    @classmethod
    def setUpClass(cls):
        cls.buildah = Buildah()
        cls.buildah.bootstrap("localhost/builder")
        names = ["BUILDER=localhost/builder", "REPOSITORY=localhost/respread"]
        cls.buildah.execute("make", "image", "ENGINE=buildah", *names)

    def test_the_charts_pod_rebalances(self):
        values = {"deschedulerPolicy": {"respread": {"mode": "enforce"}}}
        self.install_chart(values | {"image": {"repository": "localhost/respread"}})
        pod = Container(self.lab, "CronJob")
        inside = self.buildah("from", "--pull-never", pod.spec["image"])
        config = json.loads(self.buildah("inspect", inside))["OCIv1"]["config"]
        self.assertEqual((config["User"], config["Entrypoint"]), ("1000:1000", ["/bin/respread"]))

        files = program.new_folder()
        env = in_cluster.furnish(self.lab, pod, files)
        execute("chmod", "-R", "a+rX", files)
        self.buildah("copy", inside, files, "/")
        hosts = program.write("hosts", in_cluster.HOSTS)
        hosts.chmod(0o644)
        flags = [
            f"--volume={hosts}:/etc/hosts:ro",
            *(f"--env={name}={value}" for name, value in env.items()),
        ]
        self.buildah("run", *flags, inside, "--", *pod.spec["command"], *pod.arguments())
        self.assert_rebalanced()
