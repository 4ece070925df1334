package database

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

var (
	errEmpty     = errors.New("the file is empty")
	errTruncated = errors.New("corrupt database: the file is truncated")
)

// IsSQLite reports whether the file at path has a SQLite header.
func IsSQLite(path string) bool {
	_, err := inspectHeader(path)
	return err == nil || errors.Is(err, errTruncated)
}

// inspectHeader reports whether the database at path uses a write-ahead log. It also rejects two
// cases that SQLite accepts: a one-byte file, which SQLite treats as an empty database, and a
// truncated page, which it pads with zeros.
func inspectHeader(path string) (usesWAL bool, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false, err
	case !info.Mode().IsRegular(): // opening a named pipe would block indefinitely
		return false, errors.New("not a regular file")
	case info.Size() == 0:
		return false, errEmpty
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var header [20]byte
	if _, err := io.ReadFull(file, header[:]); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return false, err
	}
	if !bytes.HasPrefix(header[:], []byte("SQLite format 3\x00")) {
		return false, errors.New("not a SQLite database")
	}

	const pageSizeOffset, readVersionOffset, writeAheadLog = 16, 19, 2
	pageSize := int64(binary.BigEndian.Uint16(header[pageSizeOffset:]))
	if pageSize <= 1 {
		pageSize = 1 << 16
	}
	// A write-ahead log or journal can restore a partially written page.
	if info.Size()%pageSize != 0 && !hasContent(path+"-wal") && !hasContent(path+"-journal") {
		return false, fmt.Errorf("%w at byte %d", errTruncated, info.Size())
	}
	return header[readVersionOffset] == writeAheadLog, nil
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}
