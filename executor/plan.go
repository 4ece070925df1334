package executor

import "slices"

// maxStageTasks limits the number of tasks that are compared pairwise, which keeps planning time
// linear in the batch size.
const maxStageTasks = 512

// A task is a validated call with its scheduling state.
type task struct {
	index      int
	call       invocation
	access     Access
	stopsBatch bool
	parallel   bool
	// dependencyCount is the number of unfinished tasks that list this one in dependents. The
	// elements of dependents are indexes into the stage.
	dependencyCount int
	dependents      []int
}

// planStage returns a stage: the longest prefix of tasks whose paths can be resolved now. It adds
// a dependency from each task to the earlier tasks that it conflicts with. A stage ends at a call
// that may change how later paths resolve.
func planStage(tasks []task, concurrency int) []task {
	if concurrency == 1 || tasks[0].access.Exclusive {
		return tasks[:1]
	}
	stage := tasks[:min(len(tasks), max(maxStageTasks, concurrency))]
	var writesFiles, ordered bool
	for i := range stage {
		t := &stage[i]
		if t.access.Exclusive {
			stage = stage[:i]
			break
		}
		writesFiles = writesFiles || len(t.access.Writes) > 0
		ordered = ordered || t.stopsBatch || len(t.access.WritesState) > 0
	}
	// Reads cannot conflict, so a stage without file writes skips path resolution.
	var accessSets []accessSet
	if writesFiles && len(stage) > 1 {
		accessSets = resolveStage(stage)
		stage = stage[:len(accessSets)]
	}
	if !writesFiles && !ordered {
		for i := range stage {
			stage[i].parallel = len(stage) > 1
		}
		return stage
	}
	for j := range stage {
		for i := range j {
			earlier, later := &stage[i], &stage[j]
			if earlier.stopsBatch || hasStateConflict(&earlier.access, &later.access) ||
				writesFiles && accessSets[i].conflictsWith(&accessSets[j]) {
				earlier.dependents = append(earlier.dependents, j)
				later.dependencyCount++
			}
		}
	}
	markParallel(stage)
	return stage
}

// resolveStage returns the access set of each task of stage, up to the first task whose paths an
// earlier task may invalidate.
func resolveStage(stage []task) []accessSet {
	accessSets := make([]accessSet, 0, len(stage))
	resolver := pathResolver{}
	for i := range stage {
		next := resolver.resolveAccess(&stage[i].access)
		for j := range accessSets {
			if accessSets[j].unresolved || accessSets[j].invalidatesPaths(&next) {
				return accessSets
			}
		}
		accessSets = append(accessSets, next)
	}
	return accessSets
}

func hasStateConflict(a, b *Access) bool {
	return writesSharedState(a, b) || writesSharedState(b, a)
}

func writesSharedState(writer, other *Access) bool {
	return slices.ContainsFunc(writer.WritesState, func(name string) bool {
		return slices.Contains(other.ReadsState, name) || slices.Contains(other.WritesState, name)
	})
}

// markParallel sets parallel on each task that is unordered relative to some other task. A task
// follows all earlier tasks exactly when each of them has a dependent at or before its index. The
// second loop applies the symmetric test to later tasks.
func markParallel(stage []task) {
	lastDependency := slices.Repeat([]int{-1}, len(stage))
	bound := 0
	for i := range stage {
		stage[i].parallel = bound > i
		first := len(stage)
		for _, j := range stage[i].dependents {
			first, lastDependency[j] = min(first, j), i
		}
		bound = max(bound, first)
	}
	bound = len(stage)
	for i := len(stage) - 1; i >= 0; i-- {
		stage[i].parallel = stage[i].parallel || bound < i
		bound = min(bound, lastDependency[i])
	}
}
