package gotest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/org/fathom-bench/bench"
)

func (r *residentSession) StartProfile(ctx context.Context, kind bench.ProfileKind) error {
	_, err := r.sendProfileCommand(ctx, "record "+string(kind))
	return err
}

func (r *residentSession) StopProfile(ctx context.Context) (p bench.Profile, err error) {
	reply, err := r.sendProfileCommand(ctx, "stop")
	if err != nil {
		return p, err
	}
	err = json.Unmarshal([]byte(reply), &p)
	return p, err
}

func (r *residentSession) sendProfileCommand(ctx context.Context, command string) (string, error) {
	if r.currentName == "" {
		return "", errors.New("no benchmark is being sampled")
	}
	_, _ = fmt.Fprintln(r.child.commands, command) // readReply reports an exit
	r.child.Resume()
	kind, reply, err := r.readReply(ctx)
	if err != nil {
		return "", err
	}
	r.child.Pause()
	if kind != "done" {
		return "", errors.New(reply)
	}
	return reply, nil
}

func (ordinarySession) StartProfile(context.Context, bench.ProfileKind) error {
	return fmt.Errorf("%w: these benchmarks run as ordinary processes, whose set-up a profile cannot tell from their timed work", bench.ErrNoProfile)
}

func (ordinarySession) StopProfile(context.Context) (bench.Profile, error) {
	return bench.Profile{}, bench.ErrNoProfile
}
