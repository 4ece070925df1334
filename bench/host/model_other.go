//go:build !darwin

package host

import (
	"context"

	"github.com/shirou/gopsutil/v4/cpu"
)

func readCPUModel(ctx context.Context) string {
	infos, err := cpu.InfoWithContext(ctx)
	if err != nil || len(infos) == 0 {
		return ""
	}
	return infos[0].ModelName
}
