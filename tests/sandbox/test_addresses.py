from ipaddress import ip_address

import pytest

from trident.sandbox.addresses import Endpoint, is_private

PRIVATE_V4 = "127.0.0.1 127.9.9.9 10.0.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1"
PUBLIC_V4 = "192.0.2.1 198.51.100.1 203.0.113.1 198.18.0.1 172.32.0.1 100.128.0.1"


@pytest.mark.parametrize("form", ["{}", "::ffff:{}", "64:ff9b::{}"])
def test_an_ipv4_address_is_classed_alike_in_every_form(form):
    assert all(is_private(ip_address(form.format(address))) for address in PRIVATE_V4.split())
    assert not any(is_private(ip_address(form.format(address))) for address in PUBLIC_V4.split())


@pytest.mark.parametrize("address", ["::", "::1", "fe80::1", "fd00::1", "ff02::1", "2002:a00:1::"])
def test_local_ipv6_addresses_are_private(address):
    assert is_private(ip_address(address))


def test_the_hosts_own_addresses_are_private():
    own = {ip_address("203.0.113.7"), ip_address("2001:db8::7")}

    assert all(is_private(ip_address(text), own) for text in ("203.0.113.7", "::ffff:203.0.113.7", "2001:db8::7"))
    assert not is_private(ip_address("2001:db8::8"), own)


def test_an_endpoint_has_one_spelling():
    assert (
        str(Endpoint.parse("Example.TEST.:443")) == str(Endpoint.of_url("https://example.test/a")) == "example.test:443"
    )
    assert str(Endpoint.parse("[2001:DB8:0::1]:80")) == "[2001:db8::1]:80"


@pytest.mark.parametrize(
    "text",
    ["", "a.test", "a.test:0", "a.test:70000", "me@a.test:80", "a.test:80/x", "a\n.test:80", "<b>:80", "a..b:80"],
)
def test_anything_but_host_and_port_is_no_endpoint(text):
    with pytest.raises(ValueError, match=r"(?i)port"):
        Endpoint.parse(text)
