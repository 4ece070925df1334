package attribution

import (
	"math"
	"slices"
)

// attributeGarbageCollection distributes the garbage collector's CPU time over the allocating stacks,
// in proportion to bytes. Both sides use the lower of their two costs per byte, so that collection
// which became more expensive, as with a larger live heap, is not attributed to those stacks.
func (c *Change) attributeGarbageCollection(cpu, allocated [2]sampleSet) [2]sampleSet {
	collector := frame{function: c.getExternalFunction("garbage collection")}
	collects := func(s sample) bool {
		return s.raw != nil && stackContains(s.raw, "runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.bgsweep", "runtime.bgscavenge")
	}
	var collecting [2]sample
	costPerByte := math.Inf(1)
	for side := range cpu {
		collecting[side].stack = []frame{collector}
		for _, s := range cpu[side].all {
			if collects(s) {
				collecting[side].cost += s.cost
				collecting[side].variance += s.variance
			}
		}
		// A side with no collector samples gives no estimate of the cost per byte.
		if bytes := allocated[side].totalCost(); bytes > 0 && collecting[side].cost > 0 {
			costPerByte = min(costPerByte, collecting[side].cost/bytes)
		}
	}
	for side := range cpu {
		cpu[side].all = slices.DeleteFunc(slices.Clone(cpu[side].all), collects)
		if rest := &collecting[side]; rest.cost > 0 {
			for _, s := range allocated[side].scaleCosts(costPerByte).all {
				s.stack = append([]frame{collector}, s.stack...)
				cpu[side].all, rest.cost = append(cpu[side].all, s), max(0, rest.cost-s.cost)
			}
			cpu[side].all = append(cpu[side].all, *rest)
		}
	}
	return cpu
}
