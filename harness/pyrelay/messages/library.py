"""The few calls of GameNetworkingSockets 1.6 that a relay needs. The library runs its own service thread."""
from __future__ import annotations

import ctypes
import ipaddress
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_float, c_int, c_int64, c_uint16, c_uint32, c_void_p
from typing import Any

from ..model import UnusableLibrary

# Flags of a send.
UNRELIABLE = 0
NO_NAGLE = 1
RELIABLE = 8

# States of a connection.
CONNECTING = 1
CLOSED_BY_PEER = 4
BROKEN = 5

_OK = 1
_BUFFER_FULL = 25
_LOSS_OPTIONS = (2, 3)  # outward and inward
_LAG_OPTIONS = (4, 5)
_IDENTITY_SIZE = 136
_ERROR_SIZE = 1024
_BATCH = 64


class _Address(ctypes.Structure):
    _fields_ = [("ipv6", ctypes.c_ubyte * 16), ("port", c_uint16)]


class _ConnectionInfo(ctypes.Structure):
    _fields_ = [("identity", ctypes.c_ubyte * _IDENTITY_SIZE), ("user_data", c_int64), ("listener", c_uint32),
                ("address", _Address), ("padding", c_uint16), ("data_centres", c_uint32 * 2),
                ("state", c_int), ("rest", ctypes.c_ubyte * 516)]


class _Message(ctypes.Structure):
    """Only the start of the library's structure."""

    _fields_ = [("data", c_void_p), ("size", c_int)]


# The event begins with the connection's handle. The layout of the rest differs between platforms.
_StatusCallback = ctypes.CFUNCTYPE(None, POINTER(c_uint32))


class Library:
    """Connections are named by the library's handles."""

    def __init__(self, path: str) -> None:
        try:
            self.dll = ctypes.CDLL(path)
            self.start()
            self.bind()
        except (OSError, AttributeError) as error:
            raise UnusableLibrary(f"cannot load GameNetworkingSockets from {path}: {error}") from None
        self.batch = (POINTER(_Message) * _BATCH)()
        self.changed: list[int] = []
        # It is kept in an attribute because the library holds only its address.
        self.callback = _StatusCallback(lambda event: self.changed.append(event[0]))
        self._set_callback(self.callback)

    def function(self, name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
        function = self.dll[name]
        function.restype, function.argtypes = result, arguments
        return function

    def interface(self, name: str, version: str) -> Callable[..., Callable[..., Any]]:
        """Returns a look-up like `function` for the methods of one of the library's objects."""
        instance = self.function(f"SteamAPI_{name}_{version}", c_void_p)()

        def method(method_name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
            function = self.function(f"SteamAPI_I{name}_{method_name}", result, c_void_p, *arguments)
            return lambda *values: function(instance, *values)
        return method

    def start(self) -> None:
        reason = ctypes.create_string_buffer(_ERROR_SIZE)
        if not self.function("GameNetworkingSockets_Init", c_bool, c_void_p, c_char_p)(None, reason):
            raise OSError(reason.value.decode(errors="replace"))

    def bind(self) -> None:
        sockets = self.interface("SteamNetworkingSockets", "v009")
        self._listen = sockets("CreateListenSocketIP", c_uint32, c_void_p, c_int, c_void_p)
        self._run_callbacks = sockets("RunCallbacks", None)
        self._info = sockets("GetConnectionInfo", c_bool, c_uint32, c_void_p)
        self._accept = sockets("AcceptConnection", c_int, c_uint32)
        self._receive = sockets("ReceiveMessagesOnConnection", c_int, c_uint32, c_void_p, c_int)
        self._send = sockets("SendMessageToConnection", c_int, c_uint32, c_char_p, c_uint32, c_int, c_void_p)
        self._flush = sockets("FlushMessagesOnConnection", c_int, c_uint32)
        self._close = sockets("CloseConnection", c_bool, c_uint32, c_int, c_char_p, c_bool)
        utils = self.interface("SteamNetworkingUtils", "v003")
        self._set_int = utils("SetGlobalConfigValueInt32", c_bool, c_int, c_int)
        self._set_float = utils("SetGlobalConfigValueFloat", c_bool, c_int, c_float)
        self._set_callback = utils("SetGlobalCallback_SteamNetConnectionStatusChanged", c_bool,
                                   _StatusCallback)
        self._release = self.function("SteamAPI_SteamNetworkingMessage_t_Release", None, c_void_p)

    def impair(self, loss: float, lag: int) -> None:
        """Loses `loss` percent of the datagrams and delays the rest by `lag` ms, in each direction."""
        for option in _LOSS_OPTIONS:
            self._set_float(option, loss)
        for option in _LAG_OPTIONS:
            self._set_int(option, lag)

    def listen(self, host: str, port: int) -> None:
        if not 0 < port <= 0xFFFF:
            raise OSError("the port must be from 1 to 65535")
        address = _Address(tuple(ipaddress.IPv6Address(f"::ffff:{host}").packed), port)
        if not self._listen(byref(address), 0, None):
            raise OSError("the UDP port is in use or not permitted")

    def changes(self) -> list[int]:
        """Returns the connections whose state has changed since the last call."""
        self._run_callbacks()
        changed, self.changed = self.changed, []
        return changed

    def status(self, handle: int) -> tuple[int, str, int] | None:
        """Returns the state and the peer's address and port, or None once the handle is closed."""
        info = _ConnectionInfo()
        if not self._info(handle, byref(info)):
            return None
        address = ipaddress.IPv6Address(bytes(info.address.ipv6))
        return info.state, str(address.ipv4_mapped or address), info.address.port

    def accept(self, handle: int) -> bool:
        return bool(self._accept(handle) == _OK)

    def receive(self, handle: int) -> list[bytes]:
        """Returns the oldest waiting messages; there may be more."""
        messages = []
        for index in range(self._receive(handle, self.batch, _BATCH)):
            message = self.batch[index]
            messages.append(ctypes.string_at(message.contents.data, message.contents.size))
            self._release(message)
        return messages

    def send(self, handle: int, message: bytes, flags: int) -> bool:
        """Returns False if the send buffer has no room. What is sent to a peer that has gone is lost."""
        return bool(self._send(handle, message, len(message), flags, None) != _BUFFER_FULL)

    def close(self, handle: int, linger: bool) -> None:
        """With `linger`, the library first delivers the reliable messages that it still holds."""
        self._flush(handle)
        self._close(handle, 0, None, linger)
