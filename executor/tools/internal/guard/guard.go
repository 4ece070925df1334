// Package guard blocks connections to internal IP addresses.
//
// It checks the resolved addresses at dial time, so the check also covers redirects and DNS
// rebinding.
package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

// ErrInternal is wrapped by the error for a blocked address.
var ErrInternal = errors.New("internal addresses are not allowed")

// fallbackDialTimeout is the connection timeout for every address of a host except the last.
const fallbackDialTimeout = 5 * time.Second

// A Dialer resolves a host once, checks its addresses and connects to one of them.
type Dialer struct {
	AllowInternal bool
	// Resolve and Dial default to those of package net.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// DialContext connects to host:port, unless any address of the host is internal.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	candidates, err := d.resolveHost(ctx, host)
	if err != nil {
		return nil, err
	}
	if index := slices.IndexFunc(candidates, isInternal); index >= 0 && !d.AllowInternal {
		return nil, fmt.Errorf("%s is at %s: %w", host, candidates[index].Unmap(), ErrInternal)
	}
	err = fmt.Errorf("%s has no address", host)
	for i, candidate := range candidates {
		var conn net.Conn
		if conn, err = d.dialAddress(ctx, network, net.JoinHostPort(candidate.Unmap().String(), port), i < len(candidates)-1); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (d Dialer) resolveHost(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	if d.Resolve != nil {
		return d.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (d Dialer) dialAddress(ctx context.Context, network, address string, othersRemain bool) (net.Conn, error) {
	if othersRemain {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, fallbackDialTimeout)
		defer cancel()
	}
	if d.Dial != nil {
		return d.Dial(ctx, network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// isInternal reports whether address is outside the public internet.
func isInternal(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	isInPrefix := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	octets := address.As16()
	switch {
	case !address.IsGlobalUnicast() || address.IsPrivate():
		return true
	case address.Is4():
		// "This network", carrier-grade NAT, protocol assignments, benchmarking, reserved, and
		// Azure's host agent, whose address is in a public range.
		return slices.ContainsFunc([]string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "168.63.129.16/32"}, isInPrefix)
	case isInPrefix("64:ff9b::/96"): // NAT64
		return isInternal(netip.AddrFrom4([4]byte(octets[12:])))
	case isInPrefix("2002::/16"): // 6to4
		return isInternal(netip.AddrFrom4([4]byte(octets[2:6])))
	}
	return !isInPrefix("2000::/3") || isInPrefix("2001::/32") // outside the global range, or Teredo
}
