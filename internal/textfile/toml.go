package textfile

import (
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Limits of a TOML document. The decoder's running time is quadratic in the number of keys.
const (
	maxTOMLBytes = 1 << 20
	maxKeys      = 10_000
	maxKeyBytes  = 1000
)

// CheckTOML returns an error if data exceeds the size or key limits. It does not report syntax errors.
func CheckTOML(data []byte) error {
	if len(data) > maxTOMLBytes {
		return fmt.Errorf("larger than the %d MiB that TOML may be", maxTOMLBytes>>20)
	}
	var keyCount, maxKeyLength int
	var countKeys func(*unstable.Node)
	countKeys = func(node *unstable.Node) {
		length := 0
		for children := node.Children(); children.Next(); {
			if child := children.Node(); child.Kind == unstable.Key {
				keyCount, length = keyCount+1, length+len(child.Data)+len(".")
			} else {
				countKeys(child)
			}
		}
		maxKeyLength = max(maxKeyLength, length-len("."))
	}
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		countKeys(parser.Expression())
	}
	switch {
	case maxKeyLength > maxKeyBytes:
		return fmt.Errorf("a key is longer than the %d bytes that it may be", maxKeyBytes)
	case keyCount > maxKeys:
		return fmt.Errorf("more than the %d keys that TOML may have", maxKeys)
	}
	return nil
}
