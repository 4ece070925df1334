package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestIsInternalClassifiesAddresses(t *testing.T) {
	for list, expected := range map[string]bool{
		`127.0.0.1 0.0.0.0 0.0.0.1 10.0.0.0 172.16.0.0 192.168.0.0 169.254.0.0 100.64.0.0 192.0.0.0 198.18.0.0
		224.0.0.0 240.0.0.0 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 fc00:: fe80::%zone fec0:: ff00::
		64:ff9b::7f00:1 64:ff9b:1:: 2002:7f00:1:: 2001::`: true,
		`203.0.113.7 ::ffff:203.0.113.7 2001:db8::1 64:ff9b::cb00:7107 2002:cb00:7107::`: false,
	} {
		for address := range strings.FieldsSeq(list) {
			if got := isInternal(netip.MustParseAddr(address)); got != expected {
				t.Errorf("internal(%s) = %v", address, got)
			}
		}
	}
}

func TestDialContextTriesAddressesInOrder(t *testing.T) {
	var dialed []string
	unreachable := errors.New("unreachable")
	_, err := Dialer{
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("::ffff:203.0.113.7")}, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialed = append(dialed, address)
			return nil, unreachable
		},
	}.DialContext(t.Context(), "tcp", "site.test:80")
	if !errors.Is(err, unreachable) || !slices.Equal(dialed, []string{"[2001:db8::1]:80", "203.0.113.7:80"}) {
		t.Errorf("dialed %v, error %v", dialed, err)
	}
}
