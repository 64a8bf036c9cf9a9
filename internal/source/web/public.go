package web

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"
)

// ErrNotPublic is how a public transport refuses an address. It does not name the address, which may be internal.
var ErrNotPublic = errors.New("its address is not public")

var (
	// globalIPv6 is all that is assigned to the internet.
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 holds an IPv4 address in its last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	// special are the ranges that are not the internet's, and that netip takes for global and not private.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers, overlay networks and some clouds
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's services for its machines
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("192.88.99.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), // has Teredo, a tunnel to any IPv4 address
		netip.MustParsePrefix("2001:db8::/32"),
		netip.MustParsePrefix("2002::/16"), // 6to4, another such tunnel
		netip.MustParsePrefix("3fff::/20"),
	}
)

// IsPublic reports whether an address is one of the internet.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	if address.Is6() && !globalIPv6.Contains(address) {
		return false
	}
	isSpecial := slices.ContainsFunc(special, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !isSpecial
}

// NewPublicTransport returns a transport that reaches only public addresses, with the retries of NewClient.
func NewPublicTransport(silence time.Duration) http.RoundTripper {
	// Only a certificate can make NewTransport fail.
	direct, _ := NewTransport(Trust{}, silence)
	proxied := direct.Clone()
	direct.Proxy = nil
	direct.DialContext = withIdleTimeout(&net.Dialer{Timeout: connectTimeout, Control: onlyPublic}, silence)
	return publicTransport{
		direct: &retryingTransport{Transport: direct}, proxied: &retryingTransport{Transport: proxied},
		proxy: proxied.Proxy,
	}
}

// onlyPublic judges the very address that is about to be dialled, so a name cannot change its answer in between.
func onlyPublic(_, address string, _ syscall.RawConn) error {
	resolved, err := netip.ParseAddrPort(address)
	if err != nil || !IsPublic(resolved.Addr()) {
		return ErrNotPublic
	}
	return nil
}

type publicTransport struct {
	direct, proxied http.RoundTripper
	proxy           func(*http.Request) (*url.URL, error)
}

func (t publicTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := t.proxy(request)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return t.direct.RoundTrip(request)
	}
	// The proxy does the dialling, so all that can be judged is what the name resolves to here.
	addresses, err := net.DefaultResolver.LookupNetIP(request.Context(), "ip", request.URL.Hostname())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !IsPublic(address) }) {
		return nil, ErrNotPublic
	}
	return t.proxied.RoundTrip(request)
}
