// Package central merges a gateway's store with a PostgreSQL or MySQL database that several share.
//
// That database holds a log, to which each store appends its news and from which it reads the others'.
// Writers take turns by locking one row, so the log has no gaps and a reader needs only a cursor.
package central

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hive-advise/store"
)

// format is that of the tables and of the log's entries.
const format = 1

// Database is an open central database.
type Database struct {
	db      *sql.DB
	dialect dialect
	id      string
}

// dialect is what differs between the two servers.
type dialect struct {
	blob, tableOptions, now string
	numbersArguments        bool
}

// sql fills a statement in for the server.
func (d *Database) sql(statement string) string {
	statement = strings.NewReplacer("{blob}", d.dialect.blob, "{options}", d.dialect.tableOptions, "{now}", d.dialect.now).Replace(statement)
	if !d.dialect.numbersArguments {
		return statement
	}
	count := 0
	return regexp.MustCompile(`\?`).ReplaceAllStringFunc(statement, func(string) string {
		count++
		return "$" + strconv.Itoa(count)
	})
}

// prepare reads the head, and makes the tables if it must. When gateways do so at once,
// each of create's four statements can fail once, so only the fifth reading is sure to find the head.
func (d *Database) prepare(ctx context.Context) (err error) {
	var stored int
	for range 5 {
		missing := d.db.QueryRowContext(ctx, `SELECT id, format FROM hive_advise_head`).Scan(&d.id, &stored)
		if missing == nil && stored > format {
			return fmt.Errorf("a newer hive-advise has written it (format %d, and this one reads %d); upgrade hive-advise", stored, format)
		} else if missing == nil {
			return nil
		}
		err = errors.Join(d.create(ctx), missing)
	}
	return err
}

func (d *Database) create(ctx context.Context) error {
	for _, table := range []string{
		`hive_advise_log (seq BIGINT PRIMARY KEY, mark VARCHAR(32) NOT NULL, expires BIGINT, body {blob} NOT NULL)`,
		`hive_advise_claims (job VARCHAR(32) PRIMARY KEY, holder VARCHAR(255) NOT NULL, expires BIGINT NOT NULL)`,
		`hive_advise_head (one INT PRIMARY KEY, id VARCHAR(32) NOT NULL, format INT NOT NULL, seq BIGINT NOT NULL)`,
	} {
		if _, err := d.db.ExecContext(ctx, d.sql(`CREATE TABLE IF NOT EXISTS `+table+` {options}`)); err != nil {
			return err
		}
	}
	_, err := d.db.ExecContext(ctx, d.sql(`INSERT INTO hive_advise_head SELECT 1, ?, ?, coalesce(max(seq), 0) FROM hive_advise_log`), rand.Text(), format)
	return err
}

// Close closes the connection.
func (d *Database) Close() { _ = d.db.Close() }

// inTurn runs a change while no other gateway makes one. It is given the log's last number.
func (d *Database) inTurn(ctx context.Context, change func(tx *sql.Tx, seq int64) error) error {
	tx, err := d.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var seq int64
	if err := tx.QueryRowContext(ctx, `SELECT seq FROM hive_advise_head FOR UPDATE`).Scan(&seq); err != nil {
		return err
	}
	if err := change(tx, seq); err != nil {
		return err
	}
	return tx.Commit()
}

// entry is one store's news in the log.
type entry struct {
	seq  int64
	mark string
	// keep is for how many seconds it stays there, or 0 for ever.
	keep int64
	body []byte
}

func (d *Database) append(ctx context.Context, entries []entry) error {
	return d.inTurn(ctx, func(tx *sql.Tx, seq int64) error {
		for _, e := range entries {
			seq++
			keep := sql.NullInt64{Int64: e.keep, Valid: e.keep > 0}
			if _, err := tx.ExecContext(ctx, d.sql(`INSERT INTO hive_advise_log VALUES (?, ?, {now} + ?, ?)`), seq, e.mark, keep, e.body); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, d.sql(`UPDATE hive_advise_head SET seq = ?`), seq)
		return err
	})
}

// after returns the next few entries.
func (d *Database) after(ctx context.Context, seq int64) (entries []entry, err error) {
	rows, err := d.db.QueryContext(ctx, d.sql(`SELECT seq, mark, body FROM hive_advise_log WHERE seq > ? ORDER BY seq LIMIT 64`), seq)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e entry
		if err := rows.Scan(&e.seq, &e.mark, &e.body); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

// hasEntry reports whether the log still has what a cursor last read, and so is no other or older one.
func (d *Database) hasEntry(ctx context.Context, cursor store.Cursor) (bool, error) {
	var count int
	err := d.db.QueryRowContext(ctx, d.sql(`SELECT count(*) FROM hive_advise_log WHERE seq = ? AND mark = ?`), cursor.Seq, cursor.Mark).Scan(&count)
	return count > 0 || cursor.Seq == 0, err
}

// checkClock refuses a gateway whose calls could not be put in order with the others'.
func (d *Database) checkClock(ctx context.Context, clock func() time.Time) error {
	var now int64
	if err := d.db.QueryRowContext(ctx, d.sql(`SELECT {now}`)).Scan(&now); err != nil {
		return err
	}
	if ahead := clock().Unix() - now; max(ahead, -ahead) > store.LargestSkew {
		return fmt.Errorf("this host's clock differs from the database's by %+d s; set both by NTP", ahead)
	}
	return nil
}

func (d *Database) dropExpired(ctx context.Context) error {
	return d.inTurn(ctx, func(tx *sql.Tx, _ int64) error {
		_, err := tx.ExecContext(ctx, d.sql(`DELETE FROM hive_advise_log WHERE expires < {now}`))
		return err
	})
}

// Claim makes a gateway a job's sampler for some seconds, unless another is. It returns the one that is.
func (d *Database) Claim(ctx context.Context, job, gateway string, seconds int64) (holder string, err error) {
	err = d.inTurn(ctx, func(tx *sql.Tx, _ int64) error {
		if _, err := tx.ExecContext(ctx, d.sql(`DELETE FROM hive_advise_claims WHERE expires < {now} OR job = ? AND holder = ?`), job, gateway); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, d.sql(`SELECT holder FROM hive_advise_claims WHERE job = ?`), job).Scan(&holder)
		if errors.Is(err, sql.ErrNoRows) {
			holder = gateway
			_, err = tx.ExecContext(ctx, d.sql(`INSERT INTO hive_advise_claims VALUES (?, ?, {now} + ?)`), job, gateway, seconds)
		}
		return err
	})
	return holder, err
}
