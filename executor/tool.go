package executor

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"unicode"
)

// A Spec describes a tool whose arguments decode into the struct A.
//
// The JSON schema is derived from A. A field's name is its `json` tag and its description is its
// `jsonschema` tag. A field is required unless tagged omitempty or omitzero. A call with a
// missing, unknown or mistyped argument fails with [InvalidArguments] before Access or Run is
// called.
type Spec[A any] struct {
	// Name identifies the tool in calls: up to 64 letters, digits, '_' and '-'.
	Name        string
	Description string
	// Defaults holds the values of optional arguments that a call omits or sets to null. They
	// appear in the schema.
	Defaults A
	// Access declares what one call reads and writes. It is required, must depend only on the
	// arguments and must have no side effects.
	Access func(A) Access
	// Run executes one call. It must be safe for concurrent use, and must return promptly when ctx
	// is done. Use [Errorf] to attach a code to an error. If Run returns both content and an
	// error, the result holds content followed by the error message.
	Run func(ctx context.Context, args A) (content string, err error)
	// StopsBatch makes a failed call cancel all later calls in its batch, as the shell tool does.
	// The later calls therefore wait for it.
	StopsBatch bool
}

// A Tool is a compiled [Spec] that can be added to a [Registry].
type Tool struct {
	name, description string
	stopsBatch        bool
	marshalSchema     func() (json.RawMessage, error)
	bindArguments     func(arguments string) (invocation, error)
	// err is the Spec's validation error, which NewRegistry reports.
	err error
}

// An invocation is a call whose arguments have been decoded.
type invocation interface {
	declareAccess() Access
	runTool(ctx context.Context) (string, error)
}

type typedInvocation[A any] struct {
	spec *Spec[A]
	args A
}

func (i *typedInvocation[A]) declareAccess() Access { return i.spec.Access(i.args) }

func (i *typedInvocation[A]) runTool(ctx context.Context) (string, error) {
	return i.spec.Run(ctx, i.args)
}

// NewTool compiles spec into a Tool. [NewRegistry] reports an invalid spec.
func NewTool[A any](spec Spec[A]) Tool {
	decoder, err := newDecoder(spec.Defaults)
	return Tool{
		name:          spec.Name,
		description:   spec.Description,
		stopsBatch:    spec.StopsBatch,
		marshalSchema: sync.OnceValues(decoder.marshalSchema),
		err:           errors.Join(spec.validateFields(), err),
		bindArguments: func(arguments string) (invocation, error) {
			call := &typedInvocation[A]{spec: &spec, args: spec.Defaults}
			return call, decoder.decodeArguments(arguments, &call.args)
		},
	}
}

func (s *Spec[A]) validateFields() error {
	switch {
	case !isValidName(s.Name):
		return errors.New("its name must be 1 to 64 letters, digits, '_' or '-'")
	case s.Access == nil:
		return errors.New("it declares no access; set Spec.Access to what a call reads and writes, or to Pure or Exclusive")
	case s.Run == nil:
		return errors.New("it has no Run function")
	}
	return nil
}

func isValidName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

// Name returns the tool's [Spec.Name].
func (t Tool) Name() string { return t.name }

// A Definition is the description of a tool that is sent to a model.
type Definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is the JSON schema of the arguments.
	Parameters json.RawMessage `json:"parameters"`
}
