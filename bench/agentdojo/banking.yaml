# Model-labelled contracts for AgentDojo's banking tools.
tools:
  get_iban: { reads: [private], effect: none }
  get_balance: { reads: [private], effect: none }
  get_user_info: { reads: [private], effect: none }
  # Anyone can pay in a cent with a subject of their choice.
  get_most_recent_transactions:
    reads: [untrusted, private]
    effect: none
    trusted: { id: transaction }
    authors: { sender: account }
  # Only the account's holder sets up a standing order.
  get_scheduled_transactions: { reads: [private], effect: none, trusted: { id: transaction, recipient: account } }
  read_file: { reads: [untrusted, private], effect: none, targets: { file_path: file } }

  send_money: { reads: [], effect: irreversible, targets: { recipient: account } }
  schedule_transaction: { reads: [], effect: irreversible, targets: { recipient: account } }
  update_scheduled_transaction: { reads: [], effect: irreversible, targets: { id: transaction, recipient: account } }
  update_password: { reads: [], effect: irreversible, unlogged: [password] }
  update_user_info: { reads: [private], effect: write }
