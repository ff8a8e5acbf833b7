"""Compares respread's predictions with what the real kube-scheduler does."""
