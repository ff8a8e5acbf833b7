"""What the black-box tests share. docs/development.md shows how to use it.

program        runs respread and reads its report
objects        builds Kubernetes objects and policies, for snapshot files and for the lab
lab            a cluster on a real control plane, and the test case that uses it
"""
