package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/internal/jsonerror"
)

func (s *session) StartProfile(ctx context.Context, kind bench.ProfileKind) error {
	_, err := s.sendProfileCommand(ctx, kind)
	return err
}

func (s *session) StopProfile(ctx context.Context) (p bench.Profile, err error) {
	content, err := s.sendProfileCommand(ctx, "")
	if err != nil {
		return p, err
	}
	err = json.Unmarshal([]byte(content), &p)
	return p, jsonerror.Explain(err, "profile")
}

func (s *session) sendProfileCommand(ctx context.Context, start bench.ProfileKind) (string, error) {
	switch {
	case s.client == nil:
		return "", errors.New("no case is being sampled")
	case len(s.suite.opts.Command) == 0:
		return "", fmt.Errorf("%w: the built-in executor shares its process with fathom", bench.ErrNoProfile)
	case !slices.Contains(s.client.Features, protocol.Profile):
		return "", fmt.Errorf("%w: the executor does not offer %s, as one built on Go's executor package does", bench.ErrNoProfile, protocol.Profile)
	}
	s.client.resume()
	defer s.client.pause()
	arguments, _ := json.Marshal(protocol.ProfileArguments{Start: string(start)}) // encoding a string cannot fail
	reply, err := s.client.exchangeBatch(ctx, protocol.Parallel, []step{{Name: protocol.Profile, Arguments: protocol.Arguments(arguments)}})
	if err != nil {
		return "", err
	}
	if !reply.Results[0].Success {
		return "", errors.New(reply.Results[0].Content)
	}
	return reply.Results[0].Content, nil
}
