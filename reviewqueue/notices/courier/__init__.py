"""Sends one message from a process of its own, without Django.

A process can be killed when a service hangs and can be fenced in, and the server never loads the libraries.
"""
