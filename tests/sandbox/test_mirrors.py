from trident.sandbox.mirrors import Mirrors


def test_a_room_is_told_which_certificate_authorities_uv_trusts(tmp_path):
    environ = {"HOME": str(tmp_path), "UV_TLS_CA_STORE": "system", "UV_PUBLISH_TOKEN": "secret"}

    assert Mirrors.configured(environ).variables == {"UV_TLS_CA_STORE": "system"}
