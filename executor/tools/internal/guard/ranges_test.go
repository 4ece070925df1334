package guard

import (
	"net/netip"
	"testing"
)

func TestIsInternalMatchesOnlyAzureHostAgentAddress(t *testing.T) {
	agent := netip.MustParseAddr("168.63.129.16")
	if !isInternal(agent) || isInternal(agent.Next()) {
		t.Errorf("internal: the agent %v, its neighbour %v", isInternal(agent), isInternal(agent.Next()))
	}
}
