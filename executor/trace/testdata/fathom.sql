-- An invented run in Fathom's format. Comments give each call's span in ms after 12:00:00.
CREATE TABLE sessions (id TEXT PRIMARY KEY, query TEXT, status TEXT, created_at TEXT);
CREATE TABLE agents (id TEXT PRIMARY KEY, role TEXT, task TEXT, status TEXT, tokens_used INTEGER, created_at TEXT, completed_at TEXT);
CREATE TABLE tool_results (id INTEGER PRIMARY KEY, agent_id TEXT, tool_name TEXT, output TEXT, success INTEGER, duration_ms INTEGER, created_at TEXT);

INSERT INTO sessions VALUES
  ('s-old', 'List the tide tables', 'failed', '2026-05-01T08:00:00+00:00'),
  ('s-new', 'Compare the harbours', 'running', '2026-05-02T12:00:00+00:00');

INSERT INTO agents VALUES
  ('0190aaaa-0002', 'scout', 'Fetch the charts', 'running', NULL, '2026-05-02T12:00:00.500+00:00', NULL),
  ('0190aaaa-0001', 'lead', 'Write it up', 'completed', 900, '2026-05-02T12:00:00+00:00', '2026-05-02T12:00:07.250+00:00');

INSERT INTO tool_results (agent_id, tool_name, success, duration_ms, created_at) VALUES
  ('0190aaaa-0001', 'web_fetch', 1, 1000, '2026-05-02T12:00:02.000999999+00:00'), -- 1000-2000, cut and not rounded
  ('0190aaaa-0002', 'web_fetch', 1, 500, '2026-05-02T12:00:02.500+00:00'),        -- 2000-2500, touching the first
  ('0190aaaa-0001', 'web_fetch', 0, 800, '2026-05-02T12:00:02.050123+00:00'),     -- 1250-2050, 50 ms and 250 ms after it
  ('0190aaaa-0002', 'web_fetch', 1, 100, '2026-05-02T14:00:02.551+02:00'),        -- 2451-2551, a batch of its own
  ('0190aaaa-0001', 'shell', 0, 500, '2026-05-02T12:00:04+00:00'),                -- 3500-4000
  ('0190aaaa-0001', 'file_write', 0, 0, '2026-05-02T12:00:04.001+00:00'),         -- cancelled
  ('0190aaaa-0001', 'file_read', 1, NULL, '2026-05-02T12:00:06+00:00');
