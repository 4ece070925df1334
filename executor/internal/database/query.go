package database

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// QueryRows runs sql once and calls visit on each row.
func QueryRows(conn *sqlite3.Conn, sql string, visit func(row *sqlite3.Stmt) error, args ...any) error {
	stmt, _, err := conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	return RunStatement(stmt, visit, args...)
}

// QueryInt returns the one integer that sql selects.
func QueryInt(conn *sqlite3.Conn, sql string, args ...any) (n int64, err error) {
	err = QueryRows(conn, sql, func(row *sqlite3.Stmt) error {
		n = row.ColumnInt64(0)
		return nil
	}, args...)
	return n, err
}

// RunStatement binds args to stmt and calls visit, which may be nil, on each row.
// It leaves stmt ready to run again.
func RunStatement(stmt *sqlite3.Stmt, visit func(row *sqlite3.Stmt) error, args ...any) error {
	for i, arg := range args {
		if err := bindParameter(stmt, i+1, arg); err != nil {
			return err
		}
	}
	for stmt.Step() {
		if visit == nil {
			continue
		}
		if err := visit(stmt); err != nil {
			return errors.Join(err, stmt.Reset())
		}
	}
	if err := stmt.Err(); err != nil {
		_ = stmt.Reset() // Reset would return the same error
		return err
	}
	return stmt.Reset()
}

func bindParameter(stmt *sqlite3.Stmt, param int, arg any) error {
	switch arg := arg.(type) {
	case string:
		return stmt.BindText(param, arg)
	case int64:
		return stmt.BindInt64(param, arg)
	case float64:
		return stmt.BindFloat(param, arg)
	case bool:
		return stmt.BindBool(param, arg)
	}
	return fmt.Errorf("SQL parameter %d is not a string, int64, float64 or bool", param)
}

// WrapError prefixes err with path, and describes corruption and lock errors. It returns nil if
// err is nil.
func WrapError(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return fmt.Errorf("%s: corrupt or truncated database: %w", path, err)
	case errors.Is(err, sqlite3.BUSY):
		return fmt.Errorf("%s: the database is locked by another process: %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// PrepareStatements prepares each SQL string and stores the statement through its map key. The
// statements are valid until [Close].
func PrepareStatements(conn *sqlite3.Conn, statements map[**sqlite3.Stmt]string) (err error) {
	for stmt, sql := range statements {
		if *stmt, _, err = conn.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); err != nil {
			return err
		}
	}
	return nil
}

// Close closes conn and its statements.
func Close(conn *sqlite3.Conn) error {
	for _, stmt := range slices.Collect(conn.Stmts()) {
		_ = stmt.Close() // Close would return the error of the statement's last execution
	}
	return conn.Close()
}
